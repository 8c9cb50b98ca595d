# A layer of its own, so that LLVM stays out of the QEMU plugin.
if(HARNESS_LLVM)
  harness_layer(decoder SOURCES llvm_decoder.cpp llvm_scheduler.cpp opcode_class.cpp
                USES base isa LIBRARIES harness_deps::llvm)
else()
  harness_layer(decoder SOURCES opcode_class.cpp without_llvm.cpp USES base isa)
endif()
