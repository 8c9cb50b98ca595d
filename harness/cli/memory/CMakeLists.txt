harness_layer(memory_cli SOURCES memory.cpp USES base trace_memory memory_view cli)
