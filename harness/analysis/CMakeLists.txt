harness_layer(analysis SOURCES metrics.cpp repeats.cpp statistics.cpp USES base model)
