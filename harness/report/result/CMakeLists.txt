harness_layer(result_report SOURCES result_report.cpp
  USES analysis base binary memory_view profile profile_view report result size_report)
