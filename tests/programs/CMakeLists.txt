# Programs for the tests to measure, built for each target as <build>/tests/programs/NAME-TARGET.

set(triplet_x86_64 x86_64-linux-gnu)
set(triplet_aarch64 aarch64-linux-gnu)
set(triplet_armv7 arm-linux-gnueabihf)
set(triplet_riscv64 riscv64-linux-gnu)
set(programs)
file(GLOB_RECURSE runtime_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/harness/*.h
     ${PROJECT_SOURCE_DIR}/harness/harness.* ${PROJECT_SOURCE_DIR}/backends/*.h)

# program(NAME TARGET SOURCES file... FLAGS flag... [DEPENDS file...])
function(program name target)
  cmake_parse_arguments(PARSE_ARGV 2 PROGRAM "" "" "SOURCES;FLAGS;DEPENDS")
  set(driver ${triplet_${target}}-gcc)
  if(PROGRAM_SOURCES MATCHES "\\.cpp")
    set(driver ${triplet_${target}}-g++)
  endif()
  find_program(HARNESS_${driver} ${driver})
  if(NOT HARNESS_${driver})
    string(REPLACE "_" "-" package "g++-${triplet_${target}}")
    string(REPLACE "g++-arm-none" "gcc-arm-none" package ${package})
    harness_missing(${driver} ${package})
  endif()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}-${target})
  add_custom_command(OUTPUT ${output}
    COMMAND ${HARNESS_${driver}} ${PROGRAM_FLAGS} ${PROGRAM_SOURCES} -o ${output}
    DEPENDS ${PROGRAM_SOURCES} ${PROGRAM_DEPENDS} known_loop.h portable.inc spin.h
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  set(programs ${programs} ${output} PARENT_SCOPE)
endfunction()

set(bare -nostdlib -static)
set(markers_only -O2 -I${PROJECT_SOURCE_DIR} -DHARNESS_MARKERS_ONLY)
foreach(target x86_64 aarch64 armv7 riscv64)
  program(loop ${target} SOURCES loop-${target}.S FLAGS ${bare})
  program(calls ${target} SOURCES calls.S FLAGS ${bare})
  program(library ${target} SOURCES library.S FLAGS -shared)
  program(static ${target} SOURCES scenarios.c spin.S FLAGS -O2 -pthread -static)
  program(dynamic ${target} SOURCES scenarios.c spin.S FLAGS -O2 -pthread -fno-pie -no-pie)
  program(pie ${target} SOURCES scenarios.c spin.S FLAGS -O2 -pthread -fpie -pie)
  program(stripped ${target} SOURCES scenarios.c spin.S FLAGS -O2 -pthread -s)
  program(functions ${target} SOURCES functions.cpp spin.S FLAGS -O3)
  program(functions-short ${target} SOURCES functions.cpp spin.S FLAGS -O3 -static-libstdc++)
  program(inlined ${target} SOURCES inlined.c spin.S FLAGS -O2 -g)
  program(troubles ${target} SOURCES troubles.c FLAGS -O2 -g -pthread -static)

  program(patterns ${target} SOURCES patterns.c FLAGS ${markers_only} DEPENDS ${runtime_files})

  # Stripped, and linked so that unused sections go: regions must survive both.
  set(with_regions -O2 -I${PROJECT_SOURCE_DIR} -ffunction-sections -Wl,--gc-sections -s)
  set(runtime ${CMAKE_CURRENT_BINARY_DIR}/runtime.o-${target})
  program(runtime.o ${target} SOURCES ${PROJECT_SOURCE_DIR}/harness/harness.c FLAGS -O2 -fPIC -c
          DEPENDS ${runtime_files})
  program(regions ${target} SOURCES regions.c ${runtime} FLAGS ${with_regions})
  program(awkward ${target} SOURCES awkward.c ${runtime} FLAGS ${with_regions})
  program(region-library ${target} SOURCES region_library.c ${runtime}
          FLAGS ${with_regions} -shared -fPIC)
  program(region-counters ${target} SOURCES region_counters.cpp ${runtime}
          FLAGS ${with_regions} -static)
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/board_table.cmake)
set(boards ${HARNESS_BOARDS_FOLDER})
file(GLOB_RECURSE board_files CONFIGURE_DEPENDS ${boards}/*)
foreach(target cortex-a9 cortex-a15 cortex-a53 cortex-m0 cortex-m4 cortex-m7 cortex-m55)
  harness_board_entry(${target} triplet triplet_${target})
  harness_board_entry(${target} compile_flags compile_flags)
  harness_board_entry(${target} link_flags link_flags)
  set(board ${boards}/${target}/board.c)
  set(flags -L${boards} -T${boards}/${target}/board.ld ${compile_flags} ${link_flags})
  program(on-board ${target} SOURCES on_board-bare.c ${board} ${PROJECT_SOURCE_DIR}/harness/harness.c
          FLAGS -O2 -I${PROJECT_SOURCE_DIR} ${flags} DEPENDS ${runtime_files} ${board_files})
  if(target MATCHES "a9|a53|m7")
    program(patterns ${target} SOURCES patterns.c ${board} FLAGS ${markers_only} ${flags}
            DEPENDS ${runtime_files} ${board_files})
  endif()
  if(target STREQUAL cortex-m7)
    program(inlined ${target} SOURCES inlined.c spin.S ${board} FLAGS -O2 -g ${flags}
            DEPENDS ${board_files})
  endif()
endforeach()
foreach(case DEVICE TICKS PENDED FAULT HANDLED LOCKUP IDLE RESET MOVED WILD)
  program(machine-${case} cortex-m4 SOURCES machine-cortex_m.S DEPENDS firmware.ld
          FLAGS -D${case} -mcpu=cortex-m4 -nostdlib -Tfirmware.ld)
endforeach()
program(machine-ASTRAY cortex-m4 SOURCES machine-cortex_m.S
        FLAGS -mcpu=cortex-m4 -nostdlib -Wl,-e,reset,-Ttext=0x20000000)

program(regions-arm armv7 SOURCES regions.c FLAGS ${with_regions} -marm -DHARNESS_MARKERS_ONLY
        DEPENDS ${runtime_files})
program(regions-unoptimised x86_64 SOURCES regions.c ${CMAKE_CURRENT_BINARY_DIR}/runtime.o-x86_64
        FLAGS ${with_regions} -O0)
program(firmware cortex-m4 SOURCES firmware-armv7.c DEPENDS firmware.ld ${runtime_files}
        FLAGS ${with_regions} -mcpu=cortex-m4 -ffreestanding -nostdlib -Tfirmware.ld
              -DHARNESS_MARKERS_ONLY)
program(calls-arm armv7 SOURCES calls.S FLAGS ${bare} -marm)
program(interwork armv7 SOURCES interwork-armv7.S FLAGS ${bare})
foreach(name fault pages rep strings)
  program(${name} x86_64 SOURCES ${name}-x86_64.S FLAGS ${bare})
endforeach()
program(smc x86_64 SOURCES smc-x86_64.S FLAGS ${bare} -Wl,--no-warn-rwx-segments)
program(sanitized x86_64 SOURCES scenarios.c spin.S FLAGS -fsanitize=address)
program(threads x86_64 SOURCES threads-x86_64.c FLAGS -O2 -pthread)
foreach(target x86_64 aarch64)
  program(lost-loader ${target} SOURCES scenarios.c spin.S
          FLAGS -pthread -Wl,--dynamic-linker=/lib/ld-absent.so.1)
  program(handoff ${target} SOURCES handoff.c spin.S FLAGS ${markers_only} -pthread -static
          DEPENDS ${runtime_files})
endforeach()

add_custom_target(test_programs DEPENDS ${programs})
