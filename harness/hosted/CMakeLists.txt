harness_header_layer(hosted USES core)
