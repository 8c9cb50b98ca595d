# Programs for the tests to measure, built for each target as <build>/tests/programs/NAME-TARGET.

set(triplet_x86_64 x86_64-linux-gnu)
set(triplet_aarch64 aarch64-linux-gnu)
set(triplet_armv7 arm-linux-gnueabihf)
set(triplet_riscv64 riscv64-linux-gnu)
set(programs)

# program(NAME TARGET SOURCES file... FLAGS flag...)
function(program name target)
  cmake_parse_arguments(PARSE_ARGV 2 PROGRAM "" "" "SOURCES;FLAGS")
  set(driver ${triplet_${target}}-gcc)
  if(PROGRAM_SOURCES MATCHES "\\.cpp")
    set(driver ${triplet_${target}}-g++)
  endif()
  find_program(HARNESS_${driver} ${driver})
  if(NOT HARNESS_${driver})
    string(REPLACE "_" "-" package "g++-${triplet_${target}}")
    harness_missing(${driver} ${package})
  endif()
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}-${target})
  add_custom_command(OUTPUT ${output}
    COMMAND ${HARNESS_${driver}} ${PROGRAM_FLAGS} ${PROGRAM_SOURCES} -o ${output}
    DEPENDS ${PROGRAM_SOURCES} portable.inc spin.h
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  set(programs ${programs} ${output} PARENT_SCOPE)
endfunction()

set(bare -nostdlib -static)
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
endforeach()

program(calls-arm armv7 SOURCES calls.S FLAGS ${bare} -marm)
program(interwork armv7 SOURCES interwork-armv7.S FLAGS ${bare})
foreach(name fault pages rep strings)
  program(${name} x86_64 SOURCES ${name}-x86_64.S FLAGS ${bare})
endforeach()
program(smc x86_64 SOURCES smc-x86_64.S FLAGS ${bare} -Wl,--no-warn-rwx-segments)
program(threads x86_64 SOURCES threads-x86_64.c FLAGS -O2 -pthread)
foreach(target x86_64 aarch64)
  program(lost-loader ${target} SOURCES scenarios.c spin.S
          FLAGS -pthread -Wl,--dynamic-linker=/lib/ld-absent.so.1)
endforeach()

add_custom_target(test_programs DEPENDS ${programs})
