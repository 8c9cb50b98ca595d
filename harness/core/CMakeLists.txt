harness_header_layer(core)
