harness_layer(analysis
  SOURCES compare/change.cpp compare/comparable.cpp compare/comparison.cpp core_models.cpp coverage.cpp compare/function_changes.cpp
          cycle_tables.cpp cycles.cpp decoded_code.cpp
          compare/gate.cpp hot_paths.cpp compare/limit.cpp compare/metrics.cpp mix.cpp models.cpp pipeline.cpp
          compare/quantities.cpp repeats.cpp statistics.cpp
  USES base binary decoder result)

if(HARNESS_LLVM)
  add_subdirectory(code)
  add_subdirectory(symbols)
  add_subdirectory(memory)
  add_subdirectory(size)
  add_subdirectory(stack)
  add_subdirectory(profile)
endif()
