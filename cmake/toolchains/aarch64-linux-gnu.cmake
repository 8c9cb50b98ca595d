# Cross-builds for arm64 Linux with Debian's g++-aarch64-linux-gnu:
#
#   scripts/fetch-arm64 build/arm64-root
#   cmake -B build/arm64 --toolchain cmake/toolchains/aarch64-linux-gnu.cmake \
#         -DHARNESS_ARM64_ROOT=$PWD/build/arm64-root
#
# Without HARNESS_ARM64_ROOT the libraries are those installed with multiarch (libfmt-dev:arm64).
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HARNESS_ARM64_ROOT)
if(HARNESS_ARM64_ROOT)
  set(CMAKE_FIND_ROOT_PATH ${HARNESS_ARM64_ROOT})
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
  set(CMAKE_SKIP_BUILD_RPATH ON)
  # The linker must also find what those libraries need, such as libelf's zlib.
  set(CMAKE_EXE_LINKER_FLAGS_INIT
      "-Xlinker \"-rpath-link=${HARNESS_ARM64_ROOT}/lib/aarch64-linux-gnu:${HARNESS_ARM64_ROOT}/usr/lib/aarch64-linux-gnu\"")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/../own_package.cmake)
