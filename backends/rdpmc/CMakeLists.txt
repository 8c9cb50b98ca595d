harness_header_layer(rdpmc USES core)
