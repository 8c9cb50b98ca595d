harness_layer(size_cli
  SOURCES size.cpp size_options.cpp size_output.cpp size_pending.cpp
  USES analysis base binary cli model report size size_report)
