harness_layer(profile_cli
  SOURCES collected_calls.cpp profile.cpp
  USES base binary result analyse analysis symbols profile report report_cli cli)
