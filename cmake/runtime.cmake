# harness::harness: the region macros. It adds the runtime's one source file to each target that
# links it, so that the runtime is built with that target's compiler and flags.
#
# An installation has this file too, with the same folders around it.

# harness_source_library(NAME C_SOURCE CXX_SOURCE)
#
# A target that links NAME compiles the first source or, if its project has no C, the second.
function(harness_source_library name c_source cxx_source)
  get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" DIRECTORY)
  set(has_c $<BOOL:$<C_COMPILER_ID>>)
  set(has_cxx $<BOOL:$<CXX_COMPILER_ID>>)
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES
    SYSTEM FALSE
    INTERFACE_COMPILE_FEATURES "$<${has_c}:c_std_99>;$<${has_cxx}:cxx_std_14>"
    INTERFACE_INCLUDE_DIRECTORIES "${root}"
    INTERFACE_SOURCES "$<${has_c}:${c_source}>;$<$<NOT:${has_c}>:${cxx_source}>")
endfunction()

function(harness_add_runtime)
  get_filename_component(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../harness/harness" ABSOLUTE)
  harness_source_library(harness::harness "${source}.c" "${source}.cpp")
  # Before version 2.34, glibc keeps threads in a library of their own.
  target_link_options(harness::harness INTERFACE $<$<PLATFORM_ID:Linux>:-pthread>)
endfunction()

if(NOT TARGET harness::harness)
  harness_add_runtime()
endif()
if(HARNESS_BOARD AND NOT TARGET harness::board)
  include(${CMAKE_CURRENT_LIST_DIR}/boards.cmake)
endif()
