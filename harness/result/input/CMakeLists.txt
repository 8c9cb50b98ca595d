# Tells the format of a file, and reads it.
harness_layer(result_input
  SOURCES result_file.cpp
  USES base gbench_json perf_import result result_json wire)
