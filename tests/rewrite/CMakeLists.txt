if(TARGET offramp_scan_rewrite)
  offramp_tests(offramp_scan_rewrite)
  set_target_properties(rewrite_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
