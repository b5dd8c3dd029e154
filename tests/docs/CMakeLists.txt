offramp_tests()
