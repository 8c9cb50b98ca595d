harness_layer(trace
  SOURCES block_table.cpp bulk_stores.cpp call_table.cpp call_follower.cpp call_recorder.cpp
          code_map.cpp core_counter.cpp edge_table.cpp edge_recorder.cpp
          function_scope.cpp interposition.cpp marker.cpp overlap_table.cpp overlap_recorder.cpp
          region_table.cpp region_recorder.cpp shadow_stack.cpp
          register_value.cpp stack_effect.cpp stack_effect_aarch64.cpp stack_effect_arm.cpp
          stack_effect_riscv.cpp stack_effect_thumb.cpp stack_effect_x86.cpp x86_fields.cpp
          thread_counter.cpp transfer_arm.cpp transfer_riscv.cpp transfer_x86.cpp vectors.cpp
  USES core base binary result timing)

add_subdirectory(memory)
