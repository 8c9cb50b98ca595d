# harness size for one file, against binutils, the linker and arithmetic.

if(HARNESS_LLVM)
  harness_script_tests(size size_totals size_layout size_origins size_command size_damage
                       size_chips size_symbols)
endif()
