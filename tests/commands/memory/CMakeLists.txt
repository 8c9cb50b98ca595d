harness_script_tests(memory command firmware heaps hidden_heaps linux_limits odd_heaps running_out
                     LONG peaks SLOW native)
