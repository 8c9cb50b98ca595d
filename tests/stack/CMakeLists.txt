# What instructions do to the stack pointer, and the worst case that follows from a program's code.

harness_test(stack_scanner_test LABEL stack SOURCES scanner_test.cpp LIBRARIES harness_stack)
add_executable(drv /tmp/wt/stack.t/drv.cpp) # TEMP
target_link_libraries(drv harness_stack) # TEMP
target_compile_options(drv PRIVATE -O0) # TEMP
