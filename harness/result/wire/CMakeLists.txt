harness_layer(wire
  SOURCES calls.cpp filter.cpp hex.cpp log.cpp memory.cpp probe_causes.cpp reader.cpp record.cpp
          report.cpp
  USES base core result)
