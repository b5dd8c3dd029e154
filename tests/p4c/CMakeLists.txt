offramp_tests(nlohmann_json::nlohmann_json)
add_dependencies(p4c_tests programs demo-captures)
