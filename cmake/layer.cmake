# harness_layer(NAME SOURCES file... [USES layer...] [LIBRARIES library...])
#
# Defines the static library harness_NAME for the current folder. USES lists the layers whose
# headers it may include; tests/layers.py holds the source to that list.
#
# Most of a source's compile time goes into library headers, so sources are compiled in batches:
# within a layer, a name in an anonymous namespace must be used by one file only. A file named after
# an instruction set has the same names as its siblings, and is compiled alone.
function(harness_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "SOURCES;USES;LIBRARIES")
  add_library(harness_${name} STATIC ${LAYER_SOURCES})
  set_target_properties(harness_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  list(FILTER LAYER_SOURCES INCLUDE REGEX "_(x86|aarch64|arm|thumb1?|riscv)\\.cpp$")
  set_source_files_properties(${LAYER_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(harness_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(harness_${name} PRIVATE ${HARNESS_WARNINGS})
  list(TRANSFORM LAYER_USES PREPEND harness_ OUTPUT_VARIABLE used)
  target_link_libraries(harness_${name} PUBLIC ${used} PRIVATE fmt::fmt ${LAYER_LIBRARIES})
  harness_register_layer(${name} USES ${LAYER_USES})
endfunction()

# harness_register_layer(NAME [PATHS path...] [USES layer...])
#
# Tells the layer test of a layer, which is the current folder or the PATHS in it. The layers that
# users compile with their programs have no library, and call this themselves.
function(harness_register_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "PATHS;USES")
  file(RELATIVE_PATH paths ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(LAYER_PATHS)
    list(TRANSFORM LAYER_PATHS PREPEND ${paths}/ OUTPUT_VARIABLE paths)
  endif()
  list(JOIN paths "," paths)
  list(JOIN LAYER_USES "," uses)
  set_property(GLOBAL APPEND PROPERTY HARNESS_LAYERS "${name}:${paths}:${uses}")
endfunction()
