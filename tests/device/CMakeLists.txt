offramp_tests(offramp_fit)
