harness_layer(size_report
  SOURCES size_formats.cpp size_summary.cpp size_view.cpp
  USES analysis base binary model report size)
