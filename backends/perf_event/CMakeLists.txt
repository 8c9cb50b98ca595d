harness_layer(perf_event
  SOURCES backend.cpp core_events.cpp counter_set.cpp counts.cpp generic_events.cpp kernel.cpp
          libpfm.cpp negotiation.cpp obstacles.cpp perf_runner.cpp plan.cpp region_events.cpp
          request.cpp resident.cpp resolve.cpp sample_table.cpp sample_events.cpp sampler.cpp
          scaling.cpp survey.cpp sysfs.cpp terms.cpp tracepoints.cpp
          self_test.cpp
  USES base core result runner wire
  LIBRARIES harness_deps::pfm)
