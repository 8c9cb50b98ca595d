harness_layer(instrument
  SOURCES code_layout.cpp detour.cpp elf_extension.cpp header_room.cpp
          interpose.cpp protection.cpp
          relocate_aarch64.cpp relocate_arm.cpp relocate_riscv.cpp relocate_thumb.cpp
          relocate_thumb1.cpp relocate_x86.cpp relocator.cpp unwind_table.cpp wrapper_code.cpp
  USES base binary isa result trace decoder)

add_subdirectory(probes)
