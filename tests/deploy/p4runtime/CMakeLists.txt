if(TARGET offramp_deploy_p4runtime)
  offramp_tests(offramp_deploy_p4runtime testbed)
endif()
