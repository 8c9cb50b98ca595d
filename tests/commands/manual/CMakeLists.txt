# The README and docs/: their commands, the output that they show, and their links.

harness_script_tests(docs manual_text)
if(HARNESS_LLVM)
  harness_script_tests(docs manual_tasks manual_reference)
endif()
