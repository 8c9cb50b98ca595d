# Programs and firmware that harness instrument has added probes to.
if(HARNESS_LLVM)
  harness_script_tests(probed reports surroundings
                       LONG behaviour calls SLOW kernels real_code times)
  set_tests_properties(probed.real_code PROPERTIES FIXTURES_REQUIRED arm64_root)
endif()
