if(NOT TARGET offramp_deploy_xdp)
  return()
endif()
add_executable(bench-xdp main.cpp branches.cpp)
target_link_libraries(bench-xdp PRIVATE offramp_deploy_xdp offramp_formats offramp_map offramp_report)
list(JOIN OFFRAMP_BPF_COMPILER "\",\"" compiler)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS
  "BPF_COMPILER=\"${compiler}\";FEEDER=\"${CMAKE_CURRENT_SOURCE_DIR}/feeder.c\"")
