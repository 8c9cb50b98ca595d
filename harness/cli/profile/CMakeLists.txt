harness_layer(profile_cli
  SOURCES collected_calls.cpp probed.cpp profile.cpp report.cpp showing.cpp
  USES base binary result analysis symbols profile report profile_view memory_view size_report html runner
       perf_event cli)
