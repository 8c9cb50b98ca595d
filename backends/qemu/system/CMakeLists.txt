harness_layer(qemu_system
  SOURCES boot.cpp console.cpp firmware.cpp history.cpp runner.cpp
  USES base binary model trace runner ledger exact qemu_common qemu)
