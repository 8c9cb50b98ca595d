# The code that users compile into their programs: the region runtime, the probes and the boards.

harness_script_tests(runtime SLOW names)

add_subdirectory(bare)
add_subdirectory(boards)
add_subdirectory(linux)
add_subdirectory(probes)
