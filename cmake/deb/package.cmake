# The Debian package that `cpack` makes in the build folder.

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The harness maintainers <maintainers@harness.invalid>"
    CACHE STRING "The package's Maintainer field")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION [[
harness tells what a C or C++ kernel costs on a PC and on ARM, on Linux or
bare metal: instructions, cycles, cache and branch misses, size and memory.
It reads the PMU where there is one, and counts exactly or models where there
is none. Exact counts of x86-64 programs on an x86-64 machine need no emulator.
"harness setup" gets the emulators for other targets and for the models.]])

# Counters need no other program. Exact counts need QEMU, and sources a compiler for each target.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, qemu-system-arm, qemu-user")
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS
       clang cmake g++-aarch64-linux-gnu g++-arm-linux-gnueabihf g++-riscv64-linux-gnu
       g++-x86-64-linux-gnu gcc-arm-none-eabi "libnewlib-arm-none-eabi | picolibc-arm-none-eabi"
       "libstdc++-arm-none-eabi-newlib | libstdc++-arm-none-eabi"
       git openssh-client picolibc-aarch64-linux-gnu pkgconf)

if(CMAKE_CROSSCOMPILING)
  string(REGEX REPLACE "^aarch64$" arm64 architecture "${CMAKE_SYSTEM_PROCESSOR}")
  string(REGEX REPLACE "^x86_64$" amd64 architecture "${architecture}")
  string(REGEX REPLACE "^arm(v7.*)?$" armhf architecture "${architecture}")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${architecture} CACHE STRING "Debian's name for the target")
  set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/cross_depends.cmake)
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()

# For the scripts, which see only variables with this prefix.
list(APPEND CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/policy.cmake)
set(CPACK_HARNESS_BINARIES ${CMAKE_INSTALL_BINDIR}/harness ${HARNESS_LIBRARY_FOLDER}/qemu-plugin.so)
set(CPACK_HARNESS_READELF ${CMAKE_READELF})
string(REGEX MATCH "^[0-9]+" CPACK_HARNESS_COMPILER_VERSION "${CMAKE_CXX_COMPILER_VERSION}")
set(CPACK_HARNESS_COMPILER ${CMAKE_CXX_COMPILER_ID})
foreach(kind DATAROOTDIR DOCDIR MANDIR)
  set(CPACK_HARNESS_${kind} ${CMAKE_INSTALL_${kind}})
endforeach()
set(CPACK_HARNESS_LLVM ${HARNESS_LLVM_MAJOR})

include(CPack)
