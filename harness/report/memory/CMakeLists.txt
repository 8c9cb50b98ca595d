harness_layer(memory_view SOURCES memory_view.cpp worst_case_view.cpp USES base binary result report)
