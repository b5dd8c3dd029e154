find_package(cereal REQUIRED GLOBAL)
offramp_folder(USES findings LINKS llvm ${CLANG_LIBRARY} cereal::cereal)
target_compile_definitions(offramp_scan_ir PRIVATE OFFRAMP_CLANG="${LLVM_PREFIX}/bin/clang")

# These files only steer Clang, whose headers take twice as long to compile when optimised.
set_source_files_properties(frontend.cpp database.cpp translate.cpp imaginary_files.cpp
                            PROPERTIES COMPILE_OPTIONS -O0)
