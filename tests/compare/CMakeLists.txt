# The compare command as a user runs it: on sources, programs, and an sshd of the test's own.

harness_script_tests(compare examples flags inputs sources ssh vectors verdicts)
harness_test(passes_test LABEL unit SOURCES passes_test.cpp LIBRARIES harness_cli)
