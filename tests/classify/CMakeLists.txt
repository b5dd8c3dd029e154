offramp_tests(offramp_formats offramp_packet offramp::offramp nlohmann_json::nlohmann_json)
add_dependencies(classify_tests programs)
