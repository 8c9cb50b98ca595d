set(names)
foreach(target cortex-m0 cortex-m4 cortex-m7 cortex-m55 cortex-a9 cortex-a15 cortex-a53)
  add_test(NAME Boards.${target}
           COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/board_test.py ${target})
  list(APPEND names Boards.${target})
endforeach()
foreach(suite Runtime Builds Examples)
  add_test(NAME Boards.${suite} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/builds_test.py ${suite})
  list(APPEND names Boards.${suite})
endforeach()
set_tests_properties(${names} PROPERTIES LABELS boards TIMEOUT 300
                     ENVIRONMENT HARNESS_PROGRAM=${PROJECT_BINARY_DIR}/bin/harness)
