# harness setup, against an apt archive in a folder that has a stand-in for QEMU's source.

harness_script_tests(setup SLOW emulator_setup)
