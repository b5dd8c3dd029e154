# Views of results, a folder for each job. This one holds what they share.
find_package(nlohmann_json REQUIRED GLOBAL)
offramp_folder(LINKS nlohmann_json::nlohmann_json)
offramp_add_subfolders(.)
