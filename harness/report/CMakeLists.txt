harness_layer(report
  SOURCES brief_name.cpp change_view.cpp compare_markdown.cpp compare_remarks.cpp compare_rows.cpp
          compare_text.cpp compare_view.cpp cpu_name.cpp document.cpp figures.cpp fitted_grid.cpp
          gate_view.cpp markup.cpp perf_formats.cpp probe_summary.cpp remark.cpp report.cpp
          stat_text.cpp stat_view.cpp table.cpp
  USES base binary result analysis result_json)

if(HARNESS_LLVM)
  add_subdirectory(size)
  add_subdirectory(memory)
  add_subdirectory(profile)
  add_subdirectory(html)
  add_subdirectory(result)
endif()
add_subdirectory(formats)
add_subdirectory(output)
