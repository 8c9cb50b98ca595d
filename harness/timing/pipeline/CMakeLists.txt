harness_layer(pipeline
  SOURCES cycle_tables.cpp cycles.cpp decoded_code.cpp hot_paths.cpp mix.cpp pipeline.cpp
  USES base decoder result timing)
