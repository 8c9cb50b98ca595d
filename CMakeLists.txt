cmake_minimum_required(VERSION 3.25)
project(harness VERSION 0.1.0 LANGUAGES NONE
        DESCRIPTION "A benchmarking harness for hardware counters")

option(HARNESS_TOOL "Build the harness program, not only offer the region runtime"
       ${PROJECT_IS_TOP_LEVEL})
option(HARNESS_INSTALL "Add rules for cmake --install" ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(HARNESS_LLVM "Read code with LLVM and libdw: the mix, cycles, size and memory"
                       ON "NOT CMAKE_CROSSCOMPILING" OFF)
option(HARNESS_TESTS "Build the tests (needs GoogleTest, cross compilers and QEMU)" OFF)
option(HARNESS_WERROR "Treat warnings in the source as errors" OFF)
option(HARNESS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/runtime.cmake)

if(HARNESS_TOOL)
  enable_language(C CXX)
  include(cmake/folders.cmake)
  include(cmake/settings.cmake)
  include(cmake/dependencies.cmake)
  include(cmake/layer.cmake)

  add_subdirectory(harness)
  add_subdirectory(backends)
  harness_tell_folders()
endif()

if(HARNESS_INSTALL)
  include(cmake/install.cmake)
  if(HARNESS_TOOL AND PROJECT_IS_TOP_LEVEL)
    include(cmake/deb/package.cmake)
  endif()
endif()

if(HARNESS_TOOL AND HARNESS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
