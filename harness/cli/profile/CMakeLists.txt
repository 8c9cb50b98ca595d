harness_layer(profile_cli
  SOURCES profile.cpp report.cpp showing.cpp
  USES base binary model analysis profile report profile_view memory_view size_report html runner
       perf_event cli)
