# One program holds every target, since linking takes longer than a short run.
add_executable(fuzzer elf_targets.cpp main.cpp mutator.cpp result_targets.cpp render.cpp
                      text_targets.cpp)
set_target_properties(fuzzer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(fuzzer PRIVATE ${HARNESS_WARNINGS})
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzzer PRIVATE harness_formats harness_memory_view harness_probes harness_qemu
                                     harness_result_input harness_size_report harness_stack harness_deps::elf)

include(seeds.cmake)
add_dependencies(fuzzer fuzz_seeds)

file(STRINGS targets.txt rows REGEX "^[a-z]")
foreach(row IN LISTS rows)
  string(REGEX MATCH "^[a-z_]+" target ${row})
  add_test(NAME fuzz.${target} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${target})
  set_tests_properties(fuzz.${target} PROPERTIES LABELS fuzz TIMEOUT 120)
endforeach()
