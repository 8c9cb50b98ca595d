# What both the tool and its plugin inside QEMU need.
harness_layer(qemu_common
  SOURCES emulation.cpp
  USES base binary result trace trace_memory shared_counters)
