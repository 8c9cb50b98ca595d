# Programs with regions, built as a user builds them and run on their own.

harness_script_tests(runtime endings gbench libraries output regions sanitizers sequences
                     user_project SLOW compilers)
