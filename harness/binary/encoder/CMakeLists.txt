harness_layer(encoder SOURCES move_x86.cpp USES binary)
