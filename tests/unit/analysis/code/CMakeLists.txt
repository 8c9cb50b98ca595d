if(NOT HARNESS_LLVM)
  return()
endif()

# It lands beside the harness program, where the tests look for it.
add_executable(list_code list_code.cpp)
target_link_libraries(list_code PRIVATE harness_code)

harness_script_tests(code against_objdump by_construction)
