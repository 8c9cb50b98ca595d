# Translates x86-64 code. It knows nothing of processes.
harness_layer(native_cache
  SOURCES access_log.cpp access_writer.cpp app_instruction.cpp block_writer.cpp
          code_area.cpp code_cache.cpp counter_writer.cpp exit_routine.cpp
          lookup_table.cpp memory_probes.cpp pc_map.cpp probe_writer.cpp translation.cpp
  USES base isa result trace trace_memory)
