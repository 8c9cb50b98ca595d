# The runtime for bare metal: built as firmware builds it, and run on QEMU or simulated registers.

harness_script_tests(bare emulated linking painting simulated)
