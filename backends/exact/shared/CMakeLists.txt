# What an exact engine needs while the program runs, in the tool or inside QEMU.
harness_layer(shared_counters
  SOURCES shared_counters.cpp linux_abi.cpp mappings.cpp
  USES core base binary isa result trace trace_memory)
