harness_layer(base
  SOURCES cells.cpp temporary_file.cpp error.cpp file.cpp installation.cpp out_of_memory.cpp output_file.cpp
          process.cpp process_tree.cpp repeated_input.cpp serial_port.cpp supervisor.cpp tcp.cpp
          text.cpp text_encoding.cpp text_file.cpp workspace.cpp)
