# Finds the libraries that the tool needs. Nothing is downloaded or installed.

function(harness_missing what package)
  message(FATAL_ERROR "${what} was not found. Install it (Debian: apt-get install ${package}), "
                      "or run scripts/demo, which installs what is missing.")
endfunction()

function(harness_find_package name package)
  find_package(${name} QUIET GLOBAL)
  if(NOT ${name}_FOUND)
    harness_missing(${name} ${package})
  endif()
endfunction()

# Defines the imported target harness_deps::<library> for a C library without a CMake package.
function(harness_find_library library header package)
  find_path(HARNESS_${library}_INCLUDE ${header})
  find_library(HARNESS_${library}_LIBRARY ${library})
  if(NOT HARNESS_${library}_INCLUDE OR NOT HARNESS_${library}_LIBRARY)
    harness_missing(lib${library} ${package})
  endif()
  add_library(harness_deps::${library} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(harness_deps::${library} PROPERTIES
    IMPORTED_LOCATION ${HARNESS_${library}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${HARNESS_${library}_INCLUDE})
endfunction()

harness_find_package(fmt libfmt-dev)
harness_find_package(CLI11 libcli11-dev)
harness_find_package(nlohmann_json nlohmann-json3-dev)
harness_find_library(elf gelf.h libelf-dev)
# Loading ICU's shared libraries would add a fifth to every start, so the static ones are preferred.
block()
  list(PREPEND CMAKE_FIND_LIBRARY_SUFFIXES .a)
  harness_find_library(icui18n unicode/ucsdet.h libicu-dev)
  harness_find_library(icuuc unicode/unistr.h libicu-dev)
  harness_find_library(icudata unicode/udata.h libicu-dev)
endblock()
target_link_libraries(harness_deps::icuuc INTERFACE harness_deps::icudata ${CMAKE_DL_LIBS})
target_link_libraries(harness_deps::icui18n INTERFACE harness_deps::icuuc)
harness_find_library(pfm perfmon/pfmlib.h libpfm4-dev)
if(HARNESS_LLVM)
  include(${CMAKE_CURRENT_LIST_DIR}/llvm.cmake)
  harness_find_library(dw elfutils/libdw.h libdw-dev)
  harness_find_library(deflate libdeflate.h libdeflate-dev)
endif()
