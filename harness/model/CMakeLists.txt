harness_layer(model
  SOURCES allocator.cpp core.cpp event_list.cpp json_file.cpp json_node.cpp json_writer.cpp
          memory_json.cpp perf_csv.cpp perf_import.cpp perf_json.cpp probe_causes.cpp
          probe_table.cpp profile.cpp profile_json.cpp regions.cpp result.cpp result_file.cpp
          result_json.cpp result_reader.cpp run_header.cpp size_detail.cpp size_json.cpp
          table_import.cpp target.cpp target_file.cpp
          wire_calls.cpp wire_filter.cpp wire_hex.cpp wire_log.cpp wire_memory.cpp
          wire_reader.cpp wire_record.cpp wire_report.cpp
  USES core base
  LIBRARIES nlohmann_json::nlohmann_json)
