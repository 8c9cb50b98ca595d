# Google Benchmark's JSON, in and out.
harness_layer(gbench_json
  SOURCES columns.cpp export.cpp import.cpp repair.cpp
  USES base result result_json)
