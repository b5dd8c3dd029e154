find_package(simdjson REQUIRED GLOBAL)
offramp_folder(USES packet pipeline LINKS simdjson::simdjson)
