harness_layer(qemu_system
  SOURCES boot.cpp console.cpp firmware.cpp history.cpp runner.cpp
  USES base binary result trace runner shared_counters exact qemu_common qemu wire)
