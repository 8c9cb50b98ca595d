harness_layer(analysis
  SOURCES compare/change.cpp compare/comparable.cpp compare/comparison.cpp coverage.cpp compare/function_changes.cpp
          compare/gate.cpp compare/limit.cpp compare/metrics.cpp models.cpp
          compare/per_item.cpp compare/quantities.cpp compare/selection.cpp compare/work.cpp repeats.cpp statistics.cpp
          history/history.cpp history/step_gate.cpp history/steps.cpp
  USES base binary decoder gbench_json pipeline result timing)

if(HARNESS_LLVM)
  add_subdirectory(code)
  add_subdirectory(symbols)
  add_subdirectory(memory)
  add_subdirectory(size)
  add_subdirectory(stack)
  add_subdirectory(profile)
endif()
add_subdirectory(run)
