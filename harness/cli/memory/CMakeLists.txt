harness_layer(memory_cli SOURCES memory.cpp USES base memory_view cli)
