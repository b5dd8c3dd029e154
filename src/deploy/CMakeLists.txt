find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
offramp_folder(USES pipeline target/policy LINKS nlohmann_json::nlohmann_json ZLIB::ZLIB)

offramp_add_subfolders(.)
