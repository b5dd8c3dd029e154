find_package(OpenSSL REQUIRED GLOBAL)
find_package(ZLIB REQUIRED GLOBAL)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
find_library(MURMURHASH_LIBRARY murmurhash REQUIRED)

offramp_folder(USES scan/prove/machine
               LINKS OpenSSL::Crypto ZLIB::ZLIB PkgConfig::xxhash ${MURMURHASH_LIBRARY})
# Only OpenSSL's older interface gives a digest's compression function by itself.
target_compile_definitions(offramp_scan_prove_reference PRIVATE OPENSSL_API_COMPAT=10101)
set_target_properties(offramp_scan_prove_reference PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
