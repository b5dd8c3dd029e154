# Only Highway's headers are used: see simd.h.
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)
find_package(tsl-robin-map REQUIRED GLOBAL)
offramp_folder(LINKS tsl::robin_map)
target_include_directories(offramp_circuit SYSTEM PUBLIC ${HIGHWAY_INCLUDE_DIR})
