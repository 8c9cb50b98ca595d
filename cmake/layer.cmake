# harness_layer(NAME SOURCES file... [USES layer...] [LIBRARIES library...])
#
# Defines the static library harness_NAME for the current folder. USES lists the layers whose
# headers it may include; tests/layers.cmake holds the source to that list.
function(harness_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "SOURCES;USES;LIBRARIES")
  add_library(harness_${name} STATIC ${LAYER_SOURCES})
  target_include_directories(harness_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(harness_${name} PRIVATE ${HARNESS_WARNINGS})
  list(TRANSFORM LAYER_USES PREPEND harness_ OUTPUT_VARIABLE used)
  target_link_libraries(harness_${name} PUBLIC ${used} PRIVATE fmt::fmt ${LAYER_LIBRARIES})
  harness_register_layer(${name} ${LAYER_USES})
endfunction()

# harness_header_layer(NAME [USES layer...])
#
# A layer of the region runtime, which is compiled with the user's program and so has no library.
function(harness_header_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "USES")
  add_library(harness_${name} INTERFACE)
  harness_register_layer(${name} ${LAYER_USES})
endfunction()

function(harness_register_layer name)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  list(JOIN ARGN "," uses)
  set_property(GLOBAL APPEND PROPERTY HARNESS_LAYERS "${name}:${folder}:${uses}")
endfunction()
