harness_layer(size
  SOURCES breakdown.cpp footprint.cpp inventory.cpp layout.cpp libraries.cpp memory_kind.cpp
          origins.cpp origins_dwarf.cpp
          outside_areas.cpp owner_guess.cpp partition.cpp runtime_names.cpp totals.cpp
          diff.cpp diff_entries.cpp diff_limits.cpp diff_names.cpp diff_pairs.cpp diff_totals.cpp
          function_list.cpp map_agreement.cpp map_inventory.cpp map_items.cpp request.cpp
          sheet.cpp why.cpp why_graph.cpp
  USES analysis base binary code debug map result result_input)
