foreach(target x86_64 aarch64 armv7 riscv64)
  add_test(NAME Kernels.${target}
    COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/kernels_test.py ${target})
  set_tests_properties(Kernels.${target} PROPERTIES LABELS kernels TIMEOUT 300)
endforeach()
