# Programs with regions, built as a user builds them and run on their own.

harness_script_tests(runtime compilers endings gbench libraries output regions sanitizers sequences
                     user_project)
