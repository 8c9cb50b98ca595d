harness_layer(model
  SOURCES event_list.cpp result.cpp result_json.cpp target.cpp
  USES base
  LIBRARIES nlohmann_json::nlohmann_json)
