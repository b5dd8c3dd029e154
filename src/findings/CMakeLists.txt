find_package(nlohmann_json REQUIRED GLOBAL)
offramp_folder(LINKS nlohmann_json::nlohmann_json)
