harness_layer(size_cli
  SOURCES size.cpp size_diff.cpp size_inputs.cpp size_map.cpp size_options.cpp size_output.cpp
  USES analysis base binary cli map result report size size_report)
