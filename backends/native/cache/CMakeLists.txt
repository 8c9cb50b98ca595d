# Translates x86-64 code. It knows nothing of processes.
harness_layer(native_cache
  SOURCES block_writer.cpp code_area.cpp code_cache.cpp decoded.cpp exit_routine.cpp
          lookup_table.cpp operand_moves.cpp point.cpp translation.cpp
  USES trace decoder encoder)
