find_package(cereal REQUIRED GLOBAL)
offramp_folder(USES findings LINKS llvm ${CLANG_LIBRARY} cereal::cereal)
target_compile_definitions(offramp_scan_ir PRIVATE OFFRAMP_CLANG="${LLVM_PREFIX}/bin/clang")
