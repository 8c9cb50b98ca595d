harness_layer(symbols SOURCES module.cpp probed_file.cpp USES base binary code debug result result_json)
