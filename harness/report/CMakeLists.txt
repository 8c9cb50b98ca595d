harness_layer(report
  SOURCES document.cpp figures.cpp fitted_grid.cpp grid.cpp names.cpp probe_summary.cpp remark.cpp
          report.cpp table.cpp stat/perf_formats.cpp stat/region_rows.cpp stat/stat_text.cpp stat/stat_view.cpp
          compare/change_view.cpp compare/compare_markdown.cpp compare/compare_remarks.cpp
          compare/compare_rows.cpp compare/compare_text.cpp compare/compare_view.cpp
          compare/blame_view.cpp compare/columns.cpp compare/gate_view.cpp compare/region_list.cpp
          compare/sweep_view.cpp history/history_rows.cpp history/history_view.cpp
  USES base binary result analysis result_json)
target_include_directories(harness_report SYSTEM PRIVATE ${HARNESS_icuuc_INCLUDE})

if(HARNESS_LLVM)
  add_subdirectory(size)
  add_subdirectory(memory)
  add_subdirectory(profile)
  add_subdirectory(html)
  add_subdirectory(result)
endif()
add_subdirectory(formats)
add_subdirectory(output)
