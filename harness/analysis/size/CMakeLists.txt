harness_layer(size
  SOURCES breakdown.cpp footprint.cpp inventory.cpp layout.cpp origins.cpp owner_guess.cpp
          partition.cpp runtime_names.cpp totals.cpp
  USES base binary code debug model)
