harness_header_layer(perf_probe USES core rdpmc armv8)
