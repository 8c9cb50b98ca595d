harness_find_package(rapidcheck librapidcheck-dev)
harness_test(property_test LABEL unit
  SOURCES counter_test.cpp no_false_pass_test.cpp round_trip_test.cpp size_sum_test.cpp
  LIBRARIES harness_perf_event harness_report harness_size rapidcheck)
