# The compare command as a user runs it: on sources, programs, and an sshd of the test's own.

harness_script_tests(compare examples flags inputs sources ssh vectors verdicts)
harness_script_tests(compare gate perf saved_results tables)
