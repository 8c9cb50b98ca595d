harness_layer(instrument_cli SOURCES instrument.cpp USES base binary result build probes report perf_event cli)
