find_package(nlohmann_json REQUIRED)
offramp_folder(USES pipeline target/policy LINKS nlohmann_json::nlohmann_json)

offramp_add_subfolders(.)
