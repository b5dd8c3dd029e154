if(TARGET offramp_scan_prove)
  offramp_tests(offramp_scan_prove)
  set_target_properties(prove_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
