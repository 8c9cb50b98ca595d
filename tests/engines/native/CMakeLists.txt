harness_script_tests(native stepping everyday_programs languages hard_programs
                     choice views)
