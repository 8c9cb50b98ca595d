harness_script_tests(html history profile parts extremes probed timeline trace)
