# Tests of the built program, as its users run it.
harness_test(cli_test LABEL cli TIMEOUT 300
  SOURCES backend_choice_test.cpp bad_input_test.cpp exact_count_test.cpp function_test.cpp
          output_test.cpp process_test.cpp real_program_test.cpp stat.cpp supervision_test.cpp
  LIBRARIES harness_model)
add_dependencies(cli_test harness test_programs)
