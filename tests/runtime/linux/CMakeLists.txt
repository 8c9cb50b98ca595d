# Programs with regions, built as a user builds them and run on their own.

find_program(HARNESS_PYTHON python3)
if(NOT HARNESS_PYTHON)
  harness_missing(Python python3)
endif()

foreach(name compilers endings gbench libraries output regions sanitizers sequences user_project)
  add_test(NAME runtime.${name}
           COMMAND ${HARNESS_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
  set_tests_properties(runtime.${name} PROPERTIES
    LABELS runtime TIMEOUT 300 ENVIRONMENT HARNESS_PROGRAM=$<TARGET_FILE:harness>)
endforeach()
