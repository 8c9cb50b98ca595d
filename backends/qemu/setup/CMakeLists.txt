harness_layer(qemu_setup
  SOURCES apt.cpp emulator_build.cpp setup.cpp
  USES base result runner qemu)
