harness_script_tests(memory peaks heaps odd_heaps firmware command linux_limits
                     hidden_heaps running_out)
