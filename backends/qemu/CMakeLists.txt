add_subdirectory(common)
add_subdirectory(plugin)

harness_layer(qemu
  SOURCES account.cpp account_flows.cpp account_memory.cpp
          diagnose.cpp emulator.cpp events.cpp function_lookup.cpp
          intervals.cpp log_engine.cpp log_listing.cpp log_modules.cpp log_reader.cpp models.cpp
          plugin_engine.cpp runner.cpp
  USES base binary model trace runner qemu_common)

add_subdirectory(system)
