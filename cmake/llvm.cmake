# Defines harness_deps::llvm: the static libraries of LLVM's decoders and scheduling models.

set(HARNESS_LLVM_VERSION "" CACHE STRING "The LLVM to use; by default the oldest from 14 to 19")
set(harness_llvm_versions 14 15 16 17 18 19)
if(HARNESS_LLVM_VERSION)
  set(harness_llvm_versions ${HARNESS_LLVM_VERSION})
endif()

# Distributions ship llvm-config apart from the libraries, so it may be there without them.
function(harness_check_llvm usable program)
  execute_process(COMMAND ${program} --version --link-static --libfiles mc RESULT_VARIABLE failed
                  OUTPUT_VARIABLE answer ERROR_QUIET)
  string(REGEX MATCH "^[0-9]+" version "${answer}")
  if(failed OR NOT version IN_LIST harness_llvm_versions)
    set(${usable} FALSE PARENT_SCOPE)
  endif()
endfunction()

list(TRANSFORM harness_llvm_versions PREPEND llvm-config- OUTPUT_VARIABLE harness_llvm_configs)
find_program(HARNESS_LLVM_CONFIG NAMES ${harness_llvm_configs} llvm-config
             VALIDATOR harness_check_llvm)

function(harness_ask_llvm result)
  execute_process(COMMAND ${HARNESS_LLVM_CONFIG} --link-static ${ARGN} RESULT_VARIABLE failed
                  OUTPUT_VARIABLE answer ERROR_QUIET)
  if(failed)
    list(GET harness_llvm_versions 0 version)
    harness_missing("LLVM, which -DHARNESS_LLVM=OFF leaves out," llvm-${version}-dev)
  endif()
  separate_arguments(answer UNIX_COMMAND "${answer}")
  set(${result} ${answer} PARENT_SCOPE)
endfunction()

block()
  set(components "")
  foreach(target x86 aarch64 arm riscv)
    list(APPEND components ${target}desc ${target}disassembler ${target}info)
  endforeach()
  harness_ask_llvm(libraries --libfiles ${components})
  harness_ask_llvm(headers --includedir)

  # Of the system libraries that LLVM names, these components call only those for compression and
  # terminals. A static terminal library is one less to load at each start.
  harness_ask_llvm(system --system-libs ${components})
  list(FILTER system EXCLUDE REGEX "z3|xml2")
  find_library(HARNESS_TINFO_LIBRARY libtinfo.a)
  if(HARNESS_TINFO_LIBRARY)
    list(TRANSFORM system REPLACE "^-ltinfo$" ${HARNESS_TINFO_LIBRARY})
  endif()

  add_library(harness_deps::llvm INTERFACE IMPORTED GLOBAL)
  target_include_directories(harness_deps::llvm INTERFACE ${headers})
  target_link_libraries(harness_deps::llvm INTERFACE ${libraries} ${system})
  # LLVM's tables are full of pointers, which a position-independent program relocates at each start.
  target_link_options(harness_deps::llvm INTERFACE -no-pie)
endblock()
