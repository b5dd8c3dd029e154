offramp_tests(frames)
add_dependencies(packet_tests offramp)
