harness_layer(perf_event
  SOURCES backend.cpp core_events.cpp counter_set.cpp counts.cpp generic_events.cpp kernel.cpp
          libpfm.cpp obstacles.cpp plan.cpp region_events.cpp request.cpp resolve.cpp
          sample_table.cpp sampler.cpp self_test.cpp suite_counters.cpp survey.cpp sysfs.cpp terms.cpp
  USES base core result runner wire
  LIBRARIES harness_deps::pfm)
