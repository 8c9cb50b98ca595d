harness_layer(code SOURCES reach.cpp USES base binary decoder model trace)
