# The seeds that are compiled, in <build>/tests/fuzz/seeds/{elf,map}. They are kept to a few
# kilobytes, so that a mutation is likely to hit something that matters.

set(built ${CMAKE_CURRENT_BINARY_DIR}/seeds)
file(MAKE_DIRECTORY ${built}/elf ${built}/map)
set(seed_files)

# seed(NAME COMMAND...): the command's output is the ELF seed NAME.
function(seed name)
  add_custom_command(OUTPUT ${built}/elf/${name}
    COMMAND ${ARGN} -O2 -I${PROJECT_SOURCE_DIR} -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.
            -DHARNESS_MARKERS_ONLY -o ${built}/elf/${name}
    DEPENDS programs/sample.c programs/thrower.cpp programs/firmware.ld
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/programs VERBATIM)
  set(seed_files ${seed_files} ${built}/elf/${name} PARENT_SCOPE)
endfunction()

set(packed -nostdlib -Wl,-z,noseparate-code,-z,norelro)
set(alone sample.c ${packed} -static -Wl,-e,main,--eh-frame-hdr)
foreach(triplet x86_64-linux-gnu aarch64-linux-gnu arm-linux-gnueabihf riscv64-linux-gnu)
  string(REGEX MATCH "^[^-]+" machine ${triplet})
  seed(${machine} ${triplet}-gcc ${alone} -g)
  seed(${machine}-stripped ${triplet}-gcc ${alone} -s)
  seed(${machine}.o ${triplet}-gcc sample.c -c -ffunction-sections)
  seed(${machine}.so ${triplet}-g++ thrower.cpp ${packed} -shared -fPIC)
endforeach()
seed(arm-a32 arm-linux-gnueabihf-gcc ${alone} -marm)
seed(lld clang ${alone} -gdwarf-4 -fuse-ld=lld -Wl,-Map=${built}/map/lld,--cref)
seed(hosted x86_64-linux-gnu-gcc sample.c -g -no-pie -Wl,-z,noseparate-code,-z,norelro)
seed(cortex-m0 arm-none-eabi-gcc sample.c -g -mcpu=cortex-m0 -nostdlib -T firmware.ld -lgcc
     -ffunction-sections -Wl,-n,-e,main,--gc-sections,-Map=${built}/map/gnu,--cref)

add_custom_command(OUTPUT ${built}/elf/archive.a
  COMMAND ${CMAKE_AR} rcD archive.a x86_64.o
  DEPENDS ${built}/elf/x86_64.o WORKING_DIRECTORY ${built}/elf VERBATIM)
add_custom_target(fuzz_seeds DEPENDS ${seed_files} ${built}/elf/archive.a)
