harness_layer(probes
  SOURCES address_uses.cpp copied_code.cpp firmware.cpp early_code.cpp labels.cpp
          landing_pads.cpp parsed_function.cpp patcher.cpp patch_plan.cpp process.cpp
          runtime_build.cpp selection.cpp trampoline.cpp watched_calls.cpp
  USES base binary isa build core code decoder instrument result profile symbols trace result_json)
