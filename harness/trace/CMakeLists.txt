harness_layer(trace
  SOURCES block_table.cpp branch_replay.cpp call_table.cpp call_recorder.cpp
          code_map.cpp core_counter.cpp data_replay.cpp model_replay.cpp
          edge_table.cpp edge_recorder.cpp
          function_scope.cpp interposition.cpp marker.cpp overlap_table.cpp overlap_recorder.cpp
          region_table.cpp path_cache.cpp region_recorder.cpp
          thread_counter.cpp vectors.cpp
  USES core base binary isa result timing)

add_subdirectory(memory)
