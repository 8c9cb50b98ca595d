# The probes read counters from inside users' programs, with which they are compiled.
harness_header_layer(arm_pmu FOLDER arm USES core)
harness_header_layer(armv7 FOLDER armv7 USES core arm_pmu)
harness_header_layer(armv8 FOLDER armv8 USES core arm_pmu)
harness_header_layer(cortex_m FOLDER cortex_m USES core arm_pmu)
harness_header_layer(rdpmc FOLDER rdpmc USES core)
harness_header_layer(perf_probe FOLDER perf_event USES core rdpmc armv8)
