if(TARGET offramp_deploy_xdp)
  offramp_tests(offramp_deploy_xdp offramp_map offramp_engine random_models testbed)
endif()
