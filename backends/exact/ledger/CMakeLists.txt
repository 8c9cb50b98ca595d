# What an exact engine needs while the program runs, in the tool or inside QEMU.
harness_layer(ledger
  SOURCES ledger.cpp linux_abi.cpp mappings.cpp
  USES core base binary model trace trace_memory)
