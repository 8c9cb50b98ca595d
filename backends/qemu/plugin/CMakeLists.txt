harness_layer(qemu_plugin
  SOURCES divergence_watch.cpp fatal_signal.cpp guest_machine.cpp guest_memory.cpp guest_process.cpp
          memory_requests.cpp model_log.cpp monitor.cpp
  USES base binary isa result trace trace_memory shared_counters qemu_common)

# Lands beside bin/, where the tool looks for it. It carries its own C++ library, so that it loads
# quickly and into any build of QEMU.
add_library(harness_plugin MODULE
            machine_callbacks.cpp machine_memory.cpp allocation_failures.cpp plugin.cpp
            process_callbacks.cpp process_memory.cpp translation.cpp)
target_compile_options(harness_plugin PRIVATE ${HARNESS_WARNINGS})
target_link_libraries(harness_plugin PRIVATE harness_qemu_plugin ${CMAKE_DL_LIBS})
target_link_options(harness_plugin PRIVATE -static-libstdc++ LINKER:--exclude-libs,ALL)
set_target_properties(harness_plugin PROPERTIES
  PREFIX "" OUTPUT_NAME qemu-plugin LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/harness)
