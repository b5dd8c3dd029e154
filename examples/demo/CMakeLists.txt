add_executable(demo-captures captures.cpp captures_wire.cpp)
target_link_libraries(demo-captures PRIVATE offramp_packet)
set_target_properties(demo-captures PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
