harness_layer(result_json
  SOURCES file.cpp memory_json.cpp node.cpp probe_table.cpp profile_json.cpp result_json.cpp
          result_reader.cpp size_json.cpp target_file.cpp writer.cpp
  USES base result
  LIBRARIES nlohmann_json::nlohmann_json)
