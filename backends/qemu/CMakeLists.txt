add_subdirectory(common)
add_subdirectory(plugin)

harness_layer(qemu
  SOURCES cpu_choice.cpp diagnose.cpp emulator.cpp log_engine.cpp log_modules.cpp log_reader.cpp
          log_records.cpp plugin_engine.cpp runner.cpp
  USES base binary isa result trace runner shared_counters exact qemu_common)

add_subdirectory(setup)
add_subdirectory(system)
