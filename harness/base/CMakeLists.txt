harness_layer(base
  SOURCES error.cpp file.cpp installation.cpp output_file.cpp process.cpp process_tree.cpp
          serial_port.cpp supervisor.cpp tcp.cpp text.cpp text_file.cpp workspace.cpp)
