harness_layer(isa
  SOURCES bulk_stores.cpp instruction_set.cpp register_value.cpp stack_scanner.cpp
          stack_effect_aarch64.cpp stack_effect_arm.cpp stack_effect_riscv.cpp stack_effect_thumb.cpp
          transfer_arm.cpp transfer_riscv.cpp

          x86/fields.cpp x86/length.cpp x86/stack_effect_x86.cpp

          x86/decoder.cpp x86/encoder.cpp x86/encoding.cpp x86/opcode_table.cpp)

add_subdirectory(llvm)
