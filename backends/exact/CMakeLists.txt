add_subdirectory(ledger)

# What the exact backends share in the tool: how their counts become a result.
harness_layer(exact
  SOURCES account.cpp accountant.cpp accountant_flows.cpp events.cpp function_lookup.cpp
          intervals.cpp models.cpp shortages.cpp unseen_accesses.cpp
  USES base binary model trace runner ledger)
