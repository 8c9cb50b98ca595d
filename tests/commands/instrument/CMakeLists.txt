# Programs and firmware that harness instrument has added probes to.
if(HARNESS_LLVM)
  harness_script_tests(probed calls kernels real_code behaviour times
                       reports surroundings)
  set_tests_properties(probed.real_code PROPERTIES FIXTURES_REQUIRED arm64_root)
endif()
