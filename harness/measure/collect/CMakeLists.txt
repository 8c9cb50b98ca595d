harness_layer(collect SOURCES capture.cpp console.cpp log_source.cpp USES base result wire)
