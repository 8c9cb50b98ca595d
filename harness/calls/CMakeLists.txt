harness_header_layer(calls USES core bare)
