harness_layer(runner
  SOURCES machine.cpp region_channel.cpp runner.cpp
  USES base binary result trace wire)
