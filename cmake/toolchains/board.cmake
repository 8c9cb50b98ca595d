# Cross-builds for one of the emulated boards, with its flags from backends/boards/boards.json:
#
#   cmake -S examples/firmware_cmake -B build/m4 --toolchain $PWD/cmake/toolchains/board.cmake \
#         -DHARNESS_BOARD=cortex-m4
#
# An executable then links harness::board for its start-up code and linker script.
include(${CMAKE_CURRENT_LIST_DIR}/../board_table.cmake)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HARNESS_BOARD)

harness_board_entry("${HARNESS_BOARD}" triplet harness_triplet)
set(CMAKE_SYSTEM_NAME Generic)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${harness_triplet})
set(CMAKE_C_COMPILER ${harness_triplet}-gcc)
set(CMAKE_CXX_COMPILER ${harness_triplet}-g++)
set(CMAKE_ASM_COMPILER ${harness_triplet}-gcc)
# Nothing links without the board.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

harness_board_entry(${HARNESS_BOARD} compile_flags harness_flags)
list(JOIN harness_flags " " CMAKE_C_FLAGS_INIT)
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(CMAKE_ASM_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})

harness_board_entry(${HARNESS_BOARD} include_folders CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES)
list(TRANSFORM CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES PREPEND ${HARNESS_BOARDS_FOLDER}/)

include(${CMAKE_CURRENT_LIST_DIR}/../own_package.cmake)
