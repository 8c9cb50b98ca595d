# The tool, cross-built, runs in an arm64 Linux guest whose kernel drives QEMU's PMU. Three fixtures
# fetch, build and boot once; guest_test then judges what the guest saved.
set(root ${PROJECT_BINARY_DIR}/arm64-root)
set(cross ${PROJECT_BINARY_DIR}/arm64)

add_test(NAME Guest.FetchPackages COMMAND ${PROJECT_SOURCE_DIR}/scripts/fetch-arm64 ${root})
set_tests_properties(Guest.FetchPackages PROPERTIES FIXTURES_SETUP arm64_root)

cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
add_test(NAME Guest.CrossBuild
  COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${PROJECT_SOURCE_DIR} ${cross}
          --build-generator ${CMAKE_GENERATOR} --build-target harness --build-noclean
          --build-options --toolchain ${PROJECT_SOURCE_DIR}/cmake/toolchains/aarch64-linux-gnu.cmake
          -DHARNESS_ARM64_ROOT=${root} -DHARNESS_WERROR=${HARNESS_WERROR}
          -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_FLAGS_RELEASE=-Og -DNDEBUG")  # far quicker to build
set_tests_properties(Guest.CrossBuild PROPERTIES
  FIXTURES_REQUIRED arm64_root FIXTURES_SETUP arm64_harness PROCESSORS ${cores}
  ENVIRONMENT CMAKE_BUILD_PARALLEL_LEVEL=${cores})

add_test(NAME Guest.Boot
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/boot ${root} ${cross}/bin/harness ${PROJECT_BINARY_DIR}/guest)
set_tests_properties(Guest.Boot PROPERTIES
  FIXTURES_REQUIRED "arm64_root;arm64_harness" FIXTURES_SETUP guest_results)

set_tests_properties(Guest.FetchPackages Guest.CrossBuild Guest.Boot PROPERTIES
  LABELS guest TIMEOUT 1200)

add_executable(guest_test guest_test.cpp probes_test.cpp)
target_link_libraries(guest_test PRIVATE probe_contract test_support GTest::gmock_main)
set_target_properties(guest_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
gtest_discover_tests(guest_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES LABELS guest FIXTURES_REQUIRED guest_results)
