harness_find_package(GTest "libgtest-dev libgmock-dev")
include(GoogleTest)

add_subdirectory(support)

# harness_test(NAME LABEL label SOURCES file... [LIBRARIES library...] [TIMEOUT seconds]
#              [FIXTURE name])
#
# One GoogleTest program. Those labelled "unit" also run under the sanitizers. Its sources are
# compiled as one unit, since most of each one's time would go into GoogleTest's headers; so their
# helpers need names of their own.
function(harness_test name)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "FIXTURE;LABEL;TIMEOUT" "SOURCES;LIBRARIES")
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
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES LABELS ${TEST_LABEL} TIMEOUT ${TEST_TIMEOUT} ${fixture})
endfunction()

# harness_script_tests(LABEL NAME...)
#
# The test LABEL.NAME for each NAME_test.py in the current folder, which is given the built program.
function(harness_script_tests label)
  foreach(name IN LISTS ARGN)
    add_test(NAME ${label}.${name}
             COMMAND ${HARNESS_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(${label}.${name} PROPERTIES
      LABELS ${label} TIMEOUT 300 SKIP_RETURN_CODE 77
      ENVIRONMENT HARNESS_PROGRAM=$<TARGET_FILE:harness>)
  endforeach()
endfunction()

add_subdirectory(project)
add_subdirectory(perf_event)
add_subdirectory(guest)
add_subdirectory(programs)
add_subdirectory(cli)
add_subdirectory(unit)
add_subdirectory(kernels)
add_subdirectory(runtime)
add_subdirectory(probes)
add_subdirectory(boards)
add_subdirectory(bare)
add_subdirectory(compare)
add_subdirectory(docs)
add_subdirectory(table)
add_subdirectory(input)
add_subdirectory(size_maps)
add_subdirectory(size_diff)
add_subdirectory(scale)
add_subdirectory(models)
add_subdirectory(memory)
add_subdirectory(instrument)
add_subdirectory(code)
add_subdirectory(size)
add_subdirectory(stack)
add_subdirectory(html)
add_subdirectory(profile)
add_subdirectory(probed)
add_subdirectory(native)
add_subdirectory(help)
add_subdirectory(setup)
add_subdirectory(install)
# RapidCheck's headers are slow to compile, so only one build has them.
if(HARNESS_SANITIZE AND HARNESS_LLVM)
  add_subdirectory(property)
endif()
if(HARNESS_FUZZERS AND HARNESS_LLVM)
  add_subdirectory(fuzz)
endif()
