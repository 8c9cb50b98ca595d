harness_find_package(GTest "libgtest-dev libgmock-dev")
include(GoogleTest)
find_program(HARNESS_PYTHON python3)
if(NOT HARNESS_PYTHON)
  harness_missing(Python python3)
endif()

add_subdirectory(support)

# harness_test(NAME LABEL label SOURCES file... [LIBRARIES library...] [TIMEOUT seconds]
#              [FIXTURE name] [SLOW pattern...])
#
# One GoogleTest program. Those labelled "unit" also run under the sanitizers. Its sources are
# compiled as one unit, since most of each one's time would go into GoogleTest's headers; so their
# helpers need names of their own. Cases that match a SLOW pattern get the label "slow" instead.
function(harness_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "FIXTURE;LABEL;TIMEOUT" "SOURCES;LIBRARIES;SLOW")
  if(NOT TEST_TIMEOUT)
    set(TEST_TIMEOUT 120)
  endif()
  if(TEST_FIXTURE)
    set(fixture FIXTURES_REQUIRED ${TEST_FIXTURE})
  endif()
  add_executable(${name} ${TEST_SOURCES})
  target_link_libraries(${name} PRIVATE test_support ${TEST_LIBRARIES} GTest::gmock_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin
                                           UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  set(properties PROPERTIES TIMEOUT ${TEST_TIMEOUT} ${fixture})
  if(TEST_SLOW)
    list(JOIN TEST_SLOW ":" slow)
    gtest_discover_tests(${name} ${discovery} TEST_FILTER ${slow} ${properties} LABELS slow)
    list(APPEND discovery TEST_FILTER -${slow})
  endif()
  gtest_discover_tests(${name} ${discovery} ${properties} LABELS ${TEST_LABEL})
endfunction()

# harness_script_test(LABEL NAME FILE [ARGUMENT...])
#
# The test LABEL.NAME, which runs a Python file of the current folder on the built program.
function(harness_script_test label name file)
  add_test(NAME ${label}.${name}
           COMMAND ${HARNESS_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${ARGN})
  set(modules ${PROJECT_SOURCE_DIR}:${PROJECT_SOURCE_DIR}/bench:${PROJECT_SOURCE_DIR}/scripts/lib)
  set_tests_properties(${label}.${name} PROPERTIES
    LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77
    ENVIRONMENT "HARNESS_PROGRAM=$<TARGET_FILE:harness>;PYTHONPATH=${modules}")
endfunction()

# harness_script_tests(LABEL [NAME...] [LONG NAME...] [SLOW NAME...])
#
# One such test for each NAME_test.py. Those after LONG take ten seconds or more, and start first.
# Those after SLOW try many compilers, flags or random programs, and also get the label "slow".
function(harness_script_tests label)
  cmake_parse_arguments(PARSE_ARGV 1 SCRIPTS "" "" "LONG;SLOW")
  foreach(name IN LISTS SCRIPTS_UNPARSED_ARGUMENTS SCRIPTS_LONG SCRIPTS_SLOW)
    harness_script_test(${label} ${name} ${name}_test.py)
  endforeach()
  foreach(name IN LISTS SCRIPTS_LONG)
    set_tests_properties(${label}.${name} PROPERTIES COST 100)
  endforeach()
  foreach(name IN LISTS SCRIPTS_SLOW)
    set_property(TEST ${label}.${name} APPEND PROPERTY LABELS slow)
  endforeach()
endfunction()

add_subdirectory(project)
add_subdirectory(programs)
add_subdirectory(unit)
add_subdirectory(runtime)
add_subdirectory(engines)
add_subdirectory(commands)
add_subdirectory(slow)
if(HARNESS_FUZZERS AND HARNESS_LLVM)
  add_subdirectory(fuzz)
endif()
