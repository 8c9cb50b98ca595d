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
    # The target's package has the name of the one that holds this machine's own copy.
    execute_process(COMMAND dpkg-query --search /usr/lib/*/${library} /lib/*/${library}
                    OUTPUT_VARIABLE owners ERROR_QUIET)
    if(NOT owners MATCHES "^[^:]+")
      message(FATAL_ERROR "No package here holds ${library}. Install scripts/packages/build.txt, "
                          "or set CPACK_DEBIAN_PACKAGE_DEPENDS.")
    endif()
    set(package ${CMAKE_MATCH_0})
  endif()
  list(APPEND packages "${package}")
endforeach()
list(REMOVE_DUPLICATES packages)
list(SORT packages)
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
