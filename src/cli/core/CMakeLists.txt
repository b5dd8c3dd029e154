set(folders support packet dataset model formats train engine pipeline map verify device fit interpreter
            target_p4 target_xdp bundle findings report report_compile report_devices
            report_classify)
list(TRANSFORM folders REPLACE "(.+)" "$<TARGET_NAME_IF_EXISTS:offramp_\\1>")
offramp_program(offramp ${folders})
