harness_layer(size_cli SOURCES size.cpp USES base cli size_report)
