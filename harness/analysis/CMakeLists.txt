harness_layer(analysis
  SOURCES change.cpp comparable.cpp comparison.cpp core_models.cpp coverage.cpp function_changes.cpp
          cycle_tables.cpp cycles.cpp decoded_code.cpp
          gate.cpp hot_paths.cpp limit.cpp metrics.cpp mix.cpp models.cpp pipeline.cpp
          quantities.cpp repeats.cpp statistics.cpp
  USES base binary decoder model)

if(HARNESS_LLVM)
  add_subdirectory(code)
  add_subdirectory(symbols)
  add_subdirectory(memory)
  add_subdirectory(size)
  add_subdirectory(stack)
  add_subdirectory(profile)
endif()
