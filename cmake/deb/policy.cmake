# Run by cpack on the staged files: what Debian wants otherwise than `cmake --install` has it.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(prefix ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

execute_process(COMMAND gzip -9n ${prefix}/${CPACK_HARNESS_MANDIR}/man1/harness.1
                COMMAND_ERROR_IS_FATAL ANY)

set(zsh ${prefix}/${CPACK_HARNESS_DATAROOTDIR}/zsh)
file(RENAME ${zsh}/site-functions ${zsh}/vendor-completions)

# The copyright file has harness's licence, and the notices of what is linked into the binaries.
set(documents ${prefix}/${CPACK_HARNESS_DOCDIR})
file(RENAME ${documents}/LICENSE ${documents}/copyright)
set(libraries "CLI11|BSD-3-Clause|libcli11-dev" "JSON for Modern C++|MIT|nlohmann-json3-dev"
              "ICU|Unicode-DFS-2016|libicu-dev" "libstdc++|GPL-3.0-or-later WITH GCC-exception-3.1|")
if(CPACK_HARNESS_LLVM)
  list(APPEND libraries "LLVM|Apache-2.0 WITH LLVM-exception|llvm-${CPACK_HARNESS_LLVM}-dev")
endif()
foreach(library IN LISTS libraries)
  string(REGEX MATCH "^(.*)\\|(.*)\\|(.*)$" library "${library}")
  file(APPEND ${documents}/copyright
       "\n----\nThe binaries hold code of ${CMAKE_MATCH_1}, under ${CMAKE_MATCH_2}.\n")
  if(CMAKE_MATCH_3 AND EXISTS /usr/share/doc/${CMAKE_MATCH_3}/copyright)
    file(READ /usr/share/doc/${CMAKE_MATCH_3}/copyright notice)
    file(APPEND ${documents}/copyright "\n${notice}")
  elseif(CMAKE_MATCH_3)
    message(WARNING "The copyright file lacks the notice of ${CMAKE_MATCH_1}: "
                    "install ${CMAKE_MATCH_3} with its documents, or add the notice yourself.")
  endif()
endforeach()

# Whatever the umask of whoever makes the package.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
