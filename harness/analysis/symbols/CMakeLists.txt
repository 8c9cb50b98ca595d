harness_layer(symbols SOURCES module.cpp USES base binary code debug)
