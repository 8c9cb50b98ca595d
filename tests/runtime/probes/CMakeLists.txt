add_library(probe_contract STATIC contract.cpp)
target_link_libraries(probe_contract PUBLIC test_support)

# The simulated PMU single-steps its program, so its cases are among the slow tests.
harness_test(probe_host_test LABEL host SOURCES host_test.cpp LIBRARIES probe_contract
  SLOW SimulatedPmu.*)

# The programs count their own instructions, so they take none of the build's flags.
# probe_program(NAME SOURCES file... [OPTIONS option...])
function(probe_program name)
  cmake_parse_arguments(PARSE_ARGV 1 PROGRAM "" "" "SOURCES;OPTIONS")
  set(program ${PROJECT_BINARY_DIR}/tests/bin/probe_${name})
  list(TRANSFORM PROGRAM_SOURCES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_custom_command(OUTPUT ${program}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/tests/bin
    COMMAND ${CMAKE_C_COMPILER} -O2 -pthread -I${PROJECT_SOURCE_DIR} -o ${program}
            ${PROGRAM_SOURCES} ${PROJECT_SOURCE_DIR}/harness/harness.c ${PROGRAM_OPTIONS}
    DEPENDS ${PROGRAM_SOURCES} ${runtime_files} VERBATIM)
  add_custom_target(probe_${name}_program DEPENDS ${program})
  add_dependencies(probe_host_test probe_${name}_program)
endfunction()

set(example ${PROJECT_SOURCE_DIR}/examples/custom_probe)
file(GLOB_RECURSE runtime_files ${PROJECT_SOURCE_DIR}/harness/*.[ch]
     ${PROJECT_SOURCE_DIR}/backends/*.h ${example}/*.h)
set(custom -I${example} "-DHARNESS_PROBE_HEADER=\"usage_probe.h\"")

probe_program(pages SOURCES contract.c OPTIONS -DCONTRACT_PAGES)
probe_program(custom SOURCES contract.c OPTIONS -DCONTRACT_PAGES ${custom})
probe_program(naps SOURCES ../../../examples/custom_probe/naps.c OPTIONS ${custom})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(wrap -Wl,--wrap=syscall,--wrap=opendir)
  probe_program(loop SOURCES contract.c)
  probe_program(simulated SOURCES contract.c simulated_pmu-x86_64.c OPTIONS ${wrap})
  probe_program(pair SOURCES pair.c simulated_pmu-x86_64.c OPTIONS ${wrap})
endif()
