# The scripts share one scope, in this order, which is also that of the page's parts.
set(assets
  style/base.css style/tables.css style/charts.css style/timeline.css
  script/dom.js script/numbers.js script/shell.js script/documents.js script/long_table.js
  script/charts.js script/line_plot.js script/sweep.js script/comparison.js script/history.js
  script/regions.js script/mix.js script/profile.js
  script/flame_tree.js script/flame.js script/timeline_lanes.js script/timeline_canvas.js
  script/timeline.js script/function_detail.js script/functions.js
  script/source.js script/treemap.js script/size.js script/size_changes.js script/memory.js
  script/runs.js script/warnings.js script/start.js)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DASSETS=${assets}" -DOUTPUT=${embedded} -P embed.cmake
  DEPENDS ${assets} embed.cmake
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

harness_layer(html
  SOURCES comparison_data.cpp document_data.cpp history_data.cpp listing_data.cpp page.cpp page_data.cpp
          profile_data.cpp run_data.cpp size_data.cpp ${embedded}
  USES analysis base memory_view result profile profile_view report size size_report)
