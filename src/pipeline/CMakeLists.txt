pkg_check_modules(GMP REQUIRED IMPORTED_TARGET GLOBAL gmpxx)
offramp_folder(LINKS PkgConfig::GMP)
