harness_layer(memory_cli
  SOURCES memory.cpp memory_options.cpp resident.cpp wrapping.cpp
  USES base binary result trace_memory instrument memory stack memory_view runner cli)
