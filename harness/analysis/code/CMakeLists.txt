harness_layer(code
  SOURCES body.cpp code.cpp data_guess.cpp finder.cpp frames.cpp gaps.cpp image.cpp jump_table.cpp
          labels.cpp names.cpp reach.cpp references.cpp region.cpp stubs.cpp tracker.cpp
  USES base binary isa result
  LIBRARIES harness_deps::dw harness_deps::elf)
