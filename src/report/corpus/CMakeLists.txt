include(${PROJECT_SOURCE_DIR}/cmake/Llvm.cmake)
if(TARGET llvm)
  offramp_folder(USES report scan/corpus)
endif()
