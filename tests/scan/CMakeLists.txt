if(TARGET offramp-scan)
  offramp_tests(offramp_scan_corpus nlohmann_json::nlohmann_json)
  add_dependencies(scan_tests offramp offramp-scan)
  target_compile_definitions(scan_tests PRIVATE CLANG_PROGRAM="${LLVM_PREFIX}/bin/clang"
                                                IR2VEC="${LLVM_PREFIX}/bin/llvm-ir2vec")
  set_target_properties(scan_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
