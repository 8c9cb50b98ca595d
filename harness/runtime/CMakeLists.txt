# What users compile into their programs. None of it runs in the tool.
harness_register_layer(linux_runtime PATHS linux USES core)
harness_register_layer(bare_runtime PATHS bare USES core headers armv7 armv8 cortex_m)
harness_register_layer(calls_runtime PATHS calls USES core bare_runtime)
harness_register_layer(main_region PATHS main_region.c USES headers)
