# The probes read counters from inside users' programs, with which they are compiled.
harness_register_layer(arm_pmu PATHS arm USES core)
harness_register_layer(armv7 PATHS armv7 USES core arm_pmu)
harness_register_layer(armv8 PATHS armv8 USES core arm_pmu)
harness_register_layer(cortex_m PATHS cortex_m USES core arm_pmu)
harness_register_layer(rdpmc PATHS rdpmc USES core)
harness_register_layer(perf_probe PATHS perf_event USES core rdpmc armv8)
