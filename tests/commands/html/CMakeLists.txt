harness_script_tests(html history profile parts extremes probed timeline trace)
harness_script_tests(html SLOW sweep)
