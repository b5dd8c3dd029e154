include(${PROJECT_SOURCE_DIR}/cmake/Llvm.cmake)
if(TARGET llvm)
  offramp_add_subfolders(.)
endif()
