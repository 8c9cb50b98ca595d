harness_test(perf_event_test LABEL unit
  SOURCES fallbacks_test.cpp names_test.cpp regions_test.cpp sampling_test.cpp sharing_test.cpp
          simulated_kernel.cpp
  LIBRARIES harness_perf_event)

add_executable(perf_workload workload.c)
target_link_libraries(perf_workload PRIVATE pthread)
set_target_properties(perf_workload PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

harness_test(perf_event_host_test LABEL host SOURCES host_test.cpp LIBRARIES harness_perf_event)
add_dependencies(perf_event_host_test perf_workload)
