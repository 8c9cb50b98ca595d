harness_layer(git SOURCES checkout.cpp repository.cpp revision.cpp USES base)
