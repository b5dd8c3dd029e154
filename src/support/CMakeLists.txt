find_package(Threads REQUIRED GLOBAL)
find_package(tsl-robin-map REQUIRED GLOBAL)
find_library(ZLIB_ARCHIVE libz.a REQUIRED)
find_library(ZSTD_ARCHIVE libzstd.a REQUIRED)
offramp_folder(LINKS $<${IN_DYNAMIC}:fmt::fmt> Threads::Threads tsl::robin_map
                     ${ZLIB_ARCHIVE} ${ZSTD_ARCHIVE})
