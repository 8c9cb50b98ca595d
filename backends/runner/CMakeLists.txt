harness_layer(runner SOURCES machine.cpp runner.cpp USES base model)
