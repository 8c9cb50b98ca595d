# What `cmake --install` installs. DATADIR/harness has the checkout's folders, without the tool's
# own sources, so the same relative paths hold in both. See docs/install.md.
include(${CMAKE_CURRENT_LIST_DIR}/folders.cmake)
include(CMakePackageConfigHelpers)

set(generated ${PROJECT_BINARY_DIR}/installed)

# Installs FOLDER/NAME as a link to the installed folder TO.
function(harness_install_link folder name to)
  harness_way(${folder} ${to} way)
  file(MAKE_DIRECTORY ${generated}/link-${name})
  file(CREATE_LINK ${way} ${generated}/link-${name}/${name} SYMBOLIC)
  install(DIRECTORY ${generated}/link-${name}/ DESTINATION ${folder})
endfunction()

function(harness_install_runtime)
  foreach(folder harness/core harness/runtime backends/boards backends/probes)
    install(DIRECTORY ${folder}/ DESTINATION ${HARNESS_DATA_FOLDER}/${folder}
            PATTERN CMakeLists.txt EXCLUDE PATTERN .clang-tidy EXCLUDE)
  endforeach()
  file(GLOB public harness/*.h harness/*.hpp harness/*.c harness/*.cpp)
  install(FILES ${public} DESTINATION ${HARNESS_DATA_FOLDER}/harness)
  harness_install_link(${CMAKE_INSTALL_INCLUDEDIR} harness ${HARNESS_DATA_FOLDER}/harness)
endfunction()

function(harness_install_cmake_package)
  write_basic_package_version_file(${generated}/harness-config-version.cmake
                                   COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
  install(FILES cmake/installed/harness-config.cmake ${generated}/harness-config-version.cmake
                cmake/board_table.cmake cmake/boards.cmake cmake/own_package.cmake cmake/runtime.cmake
          DESTINATION ${HARNESS_DATA_FOLDER}/cmake)
  install(DIRECTORY cmake/toolchains DESTINATION ${HARNESS_DATA_FOLDER}/cmake)
  install(FILES cmake/installed/subdirectory.cmake DESTINATION ${HARNESS_DATA_FOLDER}
          RENAME CMakeLists.txt)
endfunction()

function(harness_install_pkg_config)
  set(folder ${CMAKE_INSTALL_DATAROOTDIR}/pkgconfig)
  harness_way(${folder} ${HARNESS_DATA_FOLDER} root)
  if(NOT IS_ABSOLUTE ${root})
    set(root "\${pcfiledir}/${root}")
  endif()
  configure_file(cmake/installed/harness.pc.in ${generated}/harness.pc @ONLY)
  install(FILES ${generated}/harness.pc DESTINATION ${folder})
endfunction()

function(harness_install_documents)
  install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
  install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
  # The examples look for harness two folders up.
  install(DIRECTORY examples DESTINATION ${HARNESS_DATA_FOLDER}
          REGEX "/\\.[^/]*$|\\.(o|d|elf)$" EXCLUDE)
  harness_install_link(${CMAKE_INSTALL_DOCDIR} examples ${HARNESS_DATA_FOLDER}/examples)
endfunction()

function(harness_install_tool)
  # Libraries outside the loader's folders stay in reach. Those of a cross build are not the target's.
  if(NOT CMAKE_CROSSCOMPILING)
    set_target_properties(harness harness_plugin PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
  install(TARGETS harness DESTINATION ${CMAKE_INSTALL_BINDIR})
  install(TARGETS harness_plugin DESTINATION ${HARNESS_LIBRARY_FOLDER})
  install(FILES ${PROJECT_BINARY_DIR}/lib/harness/suite-hooks DESTINATION ${HARNESS_LIBRARY_FOLDER})

  install(FILES packaging/harness.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES packaging/harness.bash RENAME harness
          DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)
  install(FILES packaging/_harness DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/zsh/site-functions)
endfunction()

harness_install_runtime()
harness_install_cmake_package()
harness_install_pkg_config()
harness_install_documents()
if(HARNESS_TOOL)
  harness_install_tool()
endif()
