# A layer of its own, so that libdw stays out of the QEMU plugin.
harness_layer(debug
  SOURCES compressed_sections.cpp debug_file.cpp debug_info.cpp definitions.cpp entries.cpp
          source_path.cpp
  USES base binary
  LIBRARIES harness_deps::deflate harness_deps::dw harness_deps::elf)
