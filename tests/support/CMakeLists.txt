add_library(test_support STATIC command.cpp scratch.cpp)
target_link_libraries(test_support PUBLIC harness_base GTest::gmock nlohmann_json::nlohmann_json)
# Tests spend their time in the programs that they start, so they are built for compile speed.
target_compile_options(test_support PUBLIC -O0 -Wall -Wextra -Wno-missing-field-initializers)
target_compile_definitions(test_support PRIVATE
  HARNESS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HARNESS_BINARY_DIR="${PROJECT_BINARY_DIR}")

# For tests that run the built program on the programs of tests/programs.
add_library(stat_support STATIC stat.cpp)
target_link_libraries(stat_support PUBLIC test_support harness_result_input)
add_dependencies(stat_support harness test_programs)
