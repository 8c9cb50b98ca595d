harness_script_tests(install arm64_package clone consumer locale)

# Without ccache's objects, the clone compiles the whole tool.
set_tests_properties(install.clone PROPERTIES TIMEOUT 1800)
set_tests_properties(install.arm64_package PROPERTIES FIXTURES_REQUIRED "arm64_root;arm64_harness")
