harness_layer(report
  SOURCES perf_formats.cpp stat_text.cpp stat_view.cpp table.cpp
  USES base model analysis)
