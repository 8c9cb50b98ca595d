harness_layer(instrument_cli SOURCES instrument.cpp USES base binary model build probes report perf_event cli)
