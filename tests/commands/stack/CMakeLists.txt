# The worst-case stack that follows from a program's code.

harness_script_tests(stack sums holes statements runs)
