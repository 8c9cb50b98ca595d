# Defines harness_deps::llvm: the static libraries of LLVM's decoders and scheduling models.

# The oldest that is accepted is also the one preferred, so that modelled cycles agree between machines.
set(harness_oldest_llvm 19)
set(HARNESS_LLVM_VERSION "" CACHE STRING
    "The major version of LLVM to use; by default the oldest from ${harness_oldest_llvm} on")

# Distributions ship llvm-config apart from the libraries, so it may be there without them.
function(harness_check_llvm usable program)
  execute_process(COMMAND ${program} --version --link-static --libfiles mc RESULT_VARIABLE failed
                  OUTPUT_VARIABLE answer ERROR_QUIET)
  string(REGEX MATCH "^[0-9]+" version "${answer}")
  if(failed OR version LESS harness_oldest_llvm
     OR (HARNESS_LLVM_VERSION AND NOT version EQUAL HARNESS_LLVM_VERSION))
    set(${usable} FALSE PARENT_SCOPE)
  endif()
endfunction()

block()
  # A build folder may remember an LLVM that is gone, or is not the one that is now asked for.
  set(usable TRUE)
  if(HARNESS_LLVM_CONFIG)
    harness_check_llvm(usable ${HARNESS_LLVM_CONFIG})
  endif()
  if(NOT usable)
    message(STATUS "${HARNESS_LLVM_CONFIG} does not suit, so another LLVM is looked for")
    unset(HARNESS_LLVM_CONFIG CACHE)
  endif()

  cmake_path(CONVERT "$ENV{PATH}" TO_CMAKE_PATH_LIST patterns)
  list(TRANSFORM patterns APPEND /llvm-config-*)
  file(GLOB names ${patterns})
  list(TRANSFORM names REPLACE "^.*/" "")
  list(SORT names COMPARE NATURAL)
  find_program(HARNESS_LLVM_CONFIG NAMES ${names} llvm-config VALIDATOR harness_check_llvm)
endblock()

function(harness_ask_llvm result)
  execute_process(COMMAND ${HARNESS_LLVM_CONFIG} --link-static ${ARGN} RESULT_VARIABLE failed
                  OUTPUT_VARIABLE answer ERROR_QUIET)
  if(failed)
    set(version ${harness_oldest_llvm})
    set(wanted "${version} or later")
    if(HARNESS_LLVM_VERSION GREATER version)
      set(version ${HARNESS_LLVM_VERSION})
      set(wanted ${version})
    endif()
    harness_missing("LLVM ${wanted} with its static libraries, which -DHARNESS_LLVM=OFF leaves out,"
                    llvm-${version}-dev)
  endif()
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

harness_ask_llvm(HARNESS_LLVM_MAJOR --version)
string(REGEX MATCH "^[0-9]+" HARNESS_LLVM_MAJOR "${HARNESS_LLVM_MAJOR}")

block()
  set(components "")
  foreach(target x86 aarch64 arm riscv)
    list(APPEND components ${target}desc ${target}disassembler ${target}info)
  endforeach()
  harness_ask_llvm(libraries --libfiles ${components})
  harness_ask_llvm(headers --includedir)

  # Of the system libraries that LLVM names, these components call only those for compression.
  harness_ask_llvm(system --system-libs ${components})
  list(FILTER system EXCLUDE REGEX "z3|xml2")

  add_library(harness_deps::llvm INTERFACE IMPORTED GLOBAL)
  target_include_directories(harness_deps::llvm INTERFACE ${headers})
  target_link_libraries(harness_deps::llvm INTERFACE ${libraries} ${system})
  # LLVM's tables are full of pointers, which a position-independent program relocates at each start.
  target_link_options(harness_deps::llvm INTERFACE -no-pie)
endblock()
