# Run by cpack on the staged files of a cross build. dpkg-shlibdeps knows only installed packages, so
# this names those of the target from the libraries and symbol versions that the binaries need.
if(NOT CPACK_GENERATOR STREQUAL "DEB" OR CPACK_DEBIAN_PACKAGE_DEPENDS)
  return()
endif()

execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C
                        ${CPACK_HARNESS_READELF} --dynamic --version-info ${CPACK_HARNESS_BINARIES}
                WORKING_DIRECTORY ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}
                OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)

string(REGEX MATCHALL "Name: GLIBC_[0-9.]+" versions "${listing}")
list(SORT versions COMPARE NATURAL)
list(POP_BACK versions glibc)
string(REPLACE "Name: GLIBC_" "" glibc "${glibc}")

set(packages "")
string(REGEX MATCHALL "Shared library: .[^\n]+\\.so\\.[0-9]+." libraries "${listing}")
foreach(library IN LISTS libraries)
  string(REGEX REPLACE "^Shared library: .(.*).$" "\\1" library "${library}")
  if(library MATCHES "^(ld-linux.*|lib(c|m|dl|pthread|rt))\\.so")
    set(package "libc6 (>= ${glibc})")
  elseif(library MATCHES "^libstdc" AND CPACK_HARNESS_COMPILER STREQUAL "GNU")
    set(package "libstdc++6 (>= ${CPACK_HARNESS_COMPILER_VERSION})")
  else()
    # Debian's rule: libfmt.so.9 is in libfmt9, and libgcc_s.so.1 in libgcc-s1. Where this
    # machine's own copy has the suffix of the change to a 64-bit time_t, so has the target's.
    string(REPLACE ".so." "" package "${library}")
    string(REPLACE "_" "-" package "${package}")
    execute_process(COMMAND dpkg-query --search */${library} OUTPUT_VARIABLE owners ERROR_QUIET)
    string(FIND "${owners}" "${package}t64:" found)
    if(found GREATER_EQUAL 0)
      string(APPEND package t64)
    endif()
  endif()
  list(APPEND packages "${package}")
endforeach()
list(REMOVE_DUPLICATES packages)
list(SORT packages)
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
