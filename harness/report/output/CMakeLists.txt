harness_layer(output SOURCES output.cpp progress.cpp terminal.cpp USES base formats report result
  result_json)
