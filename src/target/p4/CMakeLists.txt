find_package(simdjson REQUIRED GLOBAL)
offramp_folder(USES packet pipeline target/policy LINKS $<${IN_DYNAMIC}:simdjson::simdjson>)
