add_subdirectory(runner)
add_subdirectory(perf_event)
add_subdirectory(qemu)
