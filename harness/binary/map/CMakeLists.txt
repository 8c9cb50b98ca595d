harness_layer(map
  SOURCES gnu_map.cpp link_map.cpp lld_map.cpp map_builder.cpp section_kind.cpp
  USES base)
