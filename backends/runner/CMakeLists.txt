harness_layer(runner
  SOURCES machine.cpp region_channel.cpp runner.cpp suite_table.cpp
  USES base core binary result trace wire)
