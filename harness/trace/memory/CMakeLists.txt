harness_layer(trace_memory
  SOURCES allocator_calls.cpp allocator_symbols.cpp call_stack.cpp heap_tracker.cpp live_blocks.cpp
          mapped_memory.cpp saved_registers.cpp stack_block.cpp stack_tracker.cpp
  USES base binary isa result trace)
