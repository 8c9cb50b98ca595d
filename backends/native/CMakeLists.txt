add_subdirectory(cache)

# The engine runs x86-64 code on the CPU that harness itself runs on.
set(engine elsewhere.cpp)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$" AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(engine address_space.cpp cpu_model.cpp departures.cpp diagnose.cpp first_stack.cpp
             fixed_vdso.cpp handing_over.cpp interruptions.cpp listener.cpp run_books.cpp runner.cpp
             signals.cpp system_calls.cpp thread_books.cpp tracee.cpp tracer.cpp watched_calls.cpp)
endif()
harness_layer(native
  SOURCES ${engine}
  USES core base binary result trace runner shared_counters exact native_cache)
