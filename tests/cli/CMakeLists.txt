# Tests of the built program, as its users run it.
add_library(cli_support STATIC stat.cpp)
target_link_libraries(cli_support PUBLIC test_support harness_result)
add_dependencies(cli_support harness test_programs)

harness_test(cli_test LABEL cli TIMEOUT 300
  SOURCES backend_choice_test.cpp bad_input_test.cpp board_test.cpp collect_live_test.cpp
          collect_test.cpp exact_count_test.cpp firmware_test.cpp function_test.cpp missed_work_test.cpp
          model_test.cpp
          output_test.cpp process_test.cpp real_program_test.cpp region_test.cpp
          supervision_test.cpp trouble_test.cpp
  LIBRARIES cli_support)
# The kernel's termios and the C library's cannot share a unit.
set_source_files_properties(collect_live_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

harness_test(busybox_test LABEL cli FIXTURE arm64_root SOURCES busybox_test.cpp LIBRARIES cli_support)
