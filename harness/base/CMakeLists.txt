harness_layer(base
  SOURCES cache.cpp cells.cpp temporary_file.cpp error.cpp file.cpp helper_thread.cpp installation.cpp
          out_of_memory.cpp output_file.cpp
          process.cpp process_tree.cpp repeated_input.cpp serial_port.cpp supervisor.cpp tcp.cpp
          text.cpp text_encoding.cpp text_file.cpp workspace.cpp)

# Only programs link ICU. The QEMU plugin reads no text files, and must load quickly.
target_include_directories(harness_base SYSTEM PRIVATE ${HARNESS_icuuc_INCLUDE})
target_link_libraries(harness_base INTERFACE
  "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:harness_deps::icui18n>")
