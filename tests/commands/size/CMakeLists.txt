# harness size, against binutils, the linker and arithmetic.

harness_script_tests(size diff_builds diff_tables map_reading map_why)
if(HARNESS_LLVM)
  harness_script_tests(size totals layout origins command damage chips symbols)
endif()
