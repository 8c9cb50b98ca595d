harness_layer(stack
  SOURCES call_graph.cpp cfi.cpp components.cpp frame.cpp function_names.cpp module.cpp
          program.cpp stack_depth.cpp user_calls.cpp vector_table.cpp worst_case.cpp worst_paths.cpp
  USES base binary isa code debug result
  LIBRARIES harness_deps::dw harness_deps::elf)
