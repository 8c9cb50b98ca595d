# What users compile into their programs. None of it runs in the tool.
harness_header_layer(linux_runtime FOLDER linux USES core)
harness_header_layer(bare_runtime FOLDER bare USES core)
harness_header_layer(calls_runtime FOLDER calls USES core bare_runtime)
