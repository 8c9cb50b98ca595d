harness_layer(code
  SOURCES body.cpp code.cpp data_guess.cpp finder.cpp frames.cpp gaps.cpp image.cpp jump_table.cpp
          labels.cpp names.cpp reach.cpp references.cpp register_tracker.cpp stubs.cpp text_section.cpp
  USES base binary isa result
  LIBRARIES harness_deps::dw harness_deps::elf)
