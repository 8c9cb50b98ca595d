# What a new user meets: the help and its examples, the manual page, completion, and mistakes.

if(HARNESS_LLVM)
  harness_script_tests(help manuals examples completion mistakes shared_options
                       partial_comparison format_matrix)
endif()
