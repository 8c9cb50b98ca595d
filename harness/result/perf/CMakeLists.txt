harness_layer(perf_import
  SOURCES csv.cpp import.cpp json.cpp table_import.cpp
  USES base result result_json)
