# What the tool and users' programs must agree on: markers, the wire format and the probes' interfaces.
add_library(harness_core INTERFACE)
harness_register_layer(core)
