# harness::board: the start-up code and linker script of the emulated board HARNESS_BOARD, for a
# build with toolchains/board.cmake. Like the runtime, it is compiled with each target that links it.

include(${CMAKE_CURRENT_LIST_DIR}/board_table.cmake)

function(harness_add_board)
  set(folder ${HARNESS_BOARDS_FOLDER}/${HARNESS_BOARD})
  harness_board_entry(${HARNESS_BOARD} link_flags options)
  # Where picolibc takes the place of newlib, the board wraps the functions that the A53's does.
  harness_board_entry(${HARNESS_BOARD} triplet triplet)
  execute_process(COMMAND ${triplet}-gcc -E -dM -include sys/types.h -xc /dev/null
                  OUTPUT_VARIABLE macros ERROR_QUIET)
  if(macros MATCHES "__PICOLIBC__")
    harness_board_entry(cortex-a53 link_flags wraps)
    list(FILTER wraps INCLUDE REGEX "--wrap=")
    list(TRANSFORM options REPLACE "^.*--wrap=.*$" "${wraps}")
  endif()
  set(libraries ${options})
  list(FILTER libraries INCLUDE REGEX "^-l")
  list(FILTER options EXCLUDE REGEX "^-l")
  file(GLOB_RECURSE scripts ${HARNESS_BOARDS_FOLDER}/*.ld)

  set(as_cxx ${CMAKE_CURRENT_BINARY_DIR}/harness_board.cpp)
  file(CONFIGURE OUTPUT ${as_cxx} CONTENT "#include \"backends/boards/${HARNESS_BOARD}/board.c\"\n")
  harness_source_library(harness::board ${folder}/board.c ${as_cxx})
  target_link_options(harness::board INTERFACE
                      -L${HARNESS_BOARDS_FOLDER} -T${folder}/board.ld ${options})
  target_link_libraries(harness::board INTERFACE ${libraries})
  set_target_properties(harness::board PROPERTIES INTERFACE_LINK_DEPENDS "${scripts}")
endfunction()

harness_add_board()
