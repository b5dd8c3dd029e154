pkg_check_modules(GMP REQUIRED IMPORTED_TARGET GLOBAL gmpxx)
find_package(nlohmann_json REQUIRED GLOBAL)
offramp_folder(USES packet LINKS $<${IN_DYNAMIC}:PkgConfig::GMP> $<${IN_STATIC}:gmpxx>
                                 $<${IN_STATIC}:gmp> nlohmann_json::nlohmann_json)
