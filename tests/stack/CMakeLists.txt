# What instructions do to the stack pointer, and the worst case that follows from a program's code.

harness_test(stack_scanner_test LABEL stack SOURCES scanner_test.cpp LIBRARIES harness_stack)
harness_script_tests(stack stack_sums stack_holes stack_statements stack_runs)
