harness_layer(profile_view
  SOURCES call_graph_view.cpp cost_text.cpp coverage_view.cpp profile_rows.cpp
          annotation.cpp callgrind.cpp exports.cpp profile_view.cpp region_view.cpp trace.cpp
  USES analysis base binary result profile report result_json)
