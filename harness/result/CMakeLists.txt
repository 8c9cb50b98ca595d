harness_layer(result
  SOURCES allocator.cpp core.cpp event_list.cpp json/file.cpp json/node.cpp json/writer.cpp
          json/memory_json.cpp perf/csv.cpp perf/import.cpp perf/json.cpp wire/probe_causes.cpp
          probe_table.cpp profile.cpp json/profile_json.cpp regions.cpp result.cpp result_file.cpp
          json/result_json.cpp json/result_reader.cpp run_header.cpp size_detail.cpp json/size_json.cpp
          perf/table_import.cpp target.cpp target_file.cpp
          wire/calls.cpp wire/filter.cpp wire/hex.cpp wire/log.cpp wire/memory.cpp
          wire/reader.cpp wire/record.cpp wire/report.cpp
  USES core base isa
  LIBRARIES nlohmann_json::nlohmann_json)
