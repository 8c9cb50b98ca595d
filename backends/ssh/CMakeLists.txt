harness_layer(ssh SOURCES remote.cpp script.cpp USES base result runner result_json)
