harness_test(perf_event_test LABEL unit
  SOURCES fallbacks_test.cpp names_test.cpp regions_test.cpp sampling_test.cpp sharing_test.cpp
          simulated_kernel.cpp
  LIBRARIES harness_perf_event)
