harness_layer(in_process SOURCES runner.cpp USES base result runner)
