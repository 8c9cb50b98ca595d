harness_layer(profile_cli
  SOURCES collected_calls.cpp probed.cpp profile.cpp
  USES base binary result analyse analysis symbols profile report report_cli runner perf_event cli)
