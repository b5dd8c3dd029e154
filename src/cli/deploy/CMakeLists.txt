if(NOT OFFRAMP_XDP AND NOT OFFRAMP_P4RUNTIME)
  return()
endif()
offramp_program(offramp-deploy offramp_bundle offramp_report_deploy
                $<TARGET_NAME_IF_EXISTS:offramp_deploy_xdp>
                $<TARGET_NAME_IF_EXISTS:offramp_deploy_p4runtime>)
target_compile_definitions(offramp-deploy PRIVATE
                           HAS_XDP=$<TARGET_EXISTS:offramp_deploy_xdp>
                           HAS_P4RUNTIME=$<TARGET_EXISTS:offramp_deploy_p4runtime>)
