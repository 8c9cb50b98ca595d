harness_script_tests(memory peaks heaps odd_heaps firmware_memory memory_command linux_limits
                     hidden_heaps running_out)
