harness_layer(memory
  SOURCES blame.cpp inlined_allocators.cpp room.cpp worst_case.cpp
  USES base binary debug result symbols)
