# The README and docs/: their commands, the output that they show, and their links.

harness_script_tests(docs text)
if(HARNESS_LLVM)
  harness_script_tests(docs reference LONG tasks)
endif()
