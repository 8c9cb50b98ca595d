harness_script_tests(html profile parts extremes probed timeline trace)
