add_subdirectory(cache)

# The engine runs x86-64 code on the CPU that harness itself runs on.
set(engine unsupported_host.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(engine address_space.cpp background_translator.cpp cache_file.cpp cpu_model.cpp
             detach.cpp exec.cpp memory_recorder.cpp probe_table.cpp
             initial_stack.cpp runner.cpp signals.cpp system_call_restart.cpp system_calls.cpp
             thread_models.cpp thread_recorder.cpp tracee.cpp tracer.cpp)
endif()
harness_layer(native
  SOURCES backend.cpp ${engine}
  USES core base binary result trace trace_memory runner shared_counters exact native_cache)
