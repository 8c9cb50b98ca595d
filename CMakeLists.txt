cmake_minimum_required(VERSION 3.25)
get_property(HARNESS_USER_LANGUAGES GLOBAL PROPERTY ENABLED_LANGUAGES)
project(harness VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "A benchmarking harness for hardware counters")

option(HARNESS_TOOL "Build the harness program, not only offer the region runtime"
       ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(HARNESS_LLVM "Read code with LLVM and libdw: the mix, cycles, size and memory"
                       ON "NOT CMAKE_CROSSCOMPILING" OFF)
option(HARNESS_TESTS "Build the tests (needs GoogleTest, cross compilers and QEMU)" OFF)
option(HARNESS_WERROR "Treat warnings in the source as errors" OFF)
option(HARNESS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/runtime.cmake)
if(NOT HARNESS_TOOL)
  return()
endif()

enable_language(C CXX)
include(cmake/settings.cmake)
include(cmake/dependencies.cmake)
include(cmake/layer.cmake)

add_subdirectory(harness)
add_subdirectory(backends)

if(HARNESS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
