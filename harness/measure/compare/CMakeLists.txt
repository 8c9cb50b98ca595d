if(HARNESS_LLVM)
  set(size_source program_size.cpp)
  set(size_layer size)
else()
  set(size_source without_llvm.cpp)
endif()

harness_layer(compare
  SOURCES baseline.cpp compare.cpp host.cpp inputs.cpp local.cpp merge.cpp passes.cpp plan.cpp
          program_input.cpp program_output.cpp programs.cpp remote.cpp schedule.cpp worker.cpp
          ${size_source}
  USES base binary result trace_memory analysis ${size_layer} build runner exact qemu_system ssh
       measure)
