harness_layer(instrument
  SOURCES code_layout.cpp detour.cpp elf_extension.cpp header_room.cpp
          interpose.cpp protection.cpp section.cpp suite_hooks.cpp unwind_table.cpp wrapper_code.cpp
          emit/emitter.cpp emit/emit_aarch64.cpp emit/emit_arm.cpp emit/emit_riscv.cpp
          emit/emit_thumb.cpp emit/emit_thumb1.cpp emit/emit_x86.cpp
  USES base core binary isa result trace decoder)

if(HARNESS_LLVM)
  add_subdirectory(probes)
endif()
