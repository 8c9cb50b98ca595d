harness_layer(html SOURCES page.cpp USES analysis base model report)
