harness_layer(memory SOURCES blame.cpp room.cpp worst_case.cpp USES base binary model symbols)
