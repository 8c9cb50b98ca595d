harness_layer(size_report
  SOURCES diff_view.cpp size_report.cpp size_summary.cpp size_view.cpp why_view.cpp
  USES analysis base binary result report size)
