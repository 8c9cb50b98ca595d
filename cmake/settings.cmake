# Language level, output folders and the flags that every target shares.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The lower layers are linked into the QEMU plugin as well as into the tool.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_compile_options(-ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
add_compile_definitions(_FILE_OFFSET_BITS=64)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

find_program(HARNESS_CCACHE ccache)
if(HARNESS_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${HARNESS_CCACHE})
endif()

if(HARNESS_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1
                      -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
  # With Clang, the same objects serve the fuzzers.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set(HARNESS_FUZZERS ON)
    add_compile_options(-fsanitize=fuzzer-no-link)
  endif()
endif()

# Designated initialisers leave members at their defaults on purpose.
set(HARNESS_WARNINGS -Wall -Wextra -Wconversion -Wshadow -Wno-missing-field-initializers)
# A newer Clang warns of what an older libstdc++ calls inside its own stable_sort.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  block(PROPAGATE HARNESS_WARNINGS)
    include(CheckCXXSourceCompiles)
    set(CMAKE_REQUIRED_FLAGS -Werror=deprecated-declarations)
    check_cxx_source_compiles("#include <algorithm>
                               int main(int n, char** words) { std::stable_sort(words, words + n); }"
                              HARNESS_SORTS_WITHOUT_WARNING)
    if(NOT HARNESS_SORTS_WITHOUT_WARNING)
      list(APPEND HARNESS_WARNINGS -Wno-deprecated-declarations)
    endif()
  endblock()
endif()
if(HARNESS_WERROR)
  list(APPEND HARNESS_WARNINGS -Werror)
endif()
