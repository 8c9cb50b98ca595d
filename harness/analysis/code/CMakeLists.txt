harness_layer(code
  SOURCES body.cpp code.cpp data_guess.cpp finder.cpp frames.cpp gaps.cpp image.cpp jump_table.cpp
          labels.cpp names.cpp reach.cpp references.cpp region.cpp
          step_aarch64.cpp step_arm.cpp step_riscv.cpp
          step_x86.cpp stubs.cpp tracker.cpp
  USES base binary isa decoder result trace
  LIBRARIES harness_deps::dw harness_deps::elf)
