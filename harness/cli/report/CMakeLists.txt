harness_layer(report_cli SOURCES report.cpp result_output.cpp
  USES analysis base cli formats report result result_report result_input)
