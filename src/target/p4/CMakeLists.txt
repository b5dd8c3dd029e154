find_package(simdjson REQUIRED GLOBAL)
offramp_folder(USES packet pipeline target/policy LINKS simdjson::simdjson)
