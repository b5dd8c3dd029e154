offramp_program(offramp-core offramp_bundle offramp_fit offramp_train offramp_report_compile
                $<TARGET_NAME_IF_EXISTS:offramp_report_devices>)
