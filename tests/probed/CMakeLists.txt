# Programs and firmware that harness instrument has added probes to.
if(HARNESS_LLVM)
  harness_script_tests(probed probed_calls probed_kernels probed_real_code probed_behaviour probed_times
                       probed_reports probed_surroundings)
  set_tests_properties(probed.probed_real_code PROPERTIES FIXTURES_REQUIRED arm64_root)
endif()
