harness_script_tests(native choice everyday_programs hard_programs languages views SLOW reuse models stepping)
