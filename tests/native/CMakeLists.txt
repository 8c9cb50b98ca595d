harness_script_tests(native stepping everyday_programs languages hard_programs
                     native_choice native_views)
