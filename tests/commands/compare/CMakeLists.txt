# The compare command as a user runs it: on sources, programs, and an sshd of the test's own.

harness_script_tests(compare examples inputs vectors LONG sources ssh verdicts SLOW flags)
harness_script_tests(compare history SLOW bisect revisions)
harness_script_tests(compare SLOW suite)
harness_script_tests(compare SLOW blame per_item)
harness_script_tests(compare SLOW frameworks)
harness_script_tests(compare SLOW build_command cmake)
harness_script_tests(compare gate perf saved_results tables SLOW gbench_json sweep)
