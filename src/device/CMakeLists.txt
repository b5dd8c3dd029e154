find_package(nlohmann_json REQUIRED GLOBAL)
offramp_folder(USES pipeline LINKS nlohmann_json::nlohmann_json)
