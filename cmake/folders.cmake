# The folders of an installation, and the ways from one to another.
include_guard(DIRECTORY)

# With no compiler, GNUInstallDirs cannot choose a folder for libraries; then none is installed.
if(NOT HARNESS_TOOL AND NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
include(GNUInstallDirs)

# An absolute folder inside the prefix moves with the prefix, like the others.
foreach(kind BINDIR LIBDIR INCLUDEDIR DATADIR DATAROOTDIR DOCDIR MANDIR)
  cmake_path(IS_PREFIX CMAKE_INSTALL_PREFIX "${CMAKE_INSTALL_${kind}}" NORMALIZE inside)
  if(inside)
    cmake_path(RELATIVE_PATH CMAKE_INSTALL_${kind} BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  endif()
endforeach()

set(HARNESS_LIBRARY_FOLDER ${CMAKE_INSTALL_LIBDIR}/harness)
set(HARNESS_DATA_FOLDER ${CMAKE_INSTALL_DATADIR}/harness)

# harness_way(FROM TO RESULT)
#
# The path that leads from one installed folder to another. It is absolute only if one of them lies
# outside the prefix.
function(harness_way from to result)
  cmake_path(ABSOLUTE_PATH to BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" NORMALIZE OUTPUT_VARIABLE way)
  if(NOT IS_ABSOLUTE "${from}" AND NOT IS_ABSOLUTE "${to}")
    cmake_path(ABSOLUTE_PATH from BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" NORMALIZE)
    cmake_path(RELATIVE_PATH way BASE_DIRECTORY "${from}")
  endif()
  set(${result} "${way}" PARENT_SCOPE)
endfunction()

# Tells the program where its files will be. Other folders mean one small source to compile again.
function(harness_tell_folders)
  foreach(name HARNESS_LIBRARY_FOLDER HARNESS_DATA_FOLDER)
    harness_way("${CMAKE_INSTALL_BINDIR}" "${${name}}" way)
    set_property(SOURCE ${PROJECT_SOURCE_DIR}/harness/base/installation.cpp
                 TARGET_DIRECTORY harness_base APPEND PROPERTY COMPILE_DEFINITIONS "${name}=\"${way}\"")
  endforeach()
endfunction()
