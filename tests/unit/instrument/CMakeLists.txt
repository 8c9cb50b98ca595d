# Rewritten programs and libraries, run under QEMU and natively.
if(NOT HARNESS_LLVM)
  return()
endif()

add_executable(interpose_driver driver.cpp)
target_link_libraries(interpose_driver PRIVATE harness_instrument)
target_compile_options(interpose_driver PRIVATE ${HARNESS_WARNINGS})
set_target_properties(interpose_driver PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

harness_script_tests(instrument allocators relocation wrappers)
