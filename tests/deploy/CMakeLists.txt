add_library(testbed STATIC testbed/testbed.cpp)
target_link_libraries(testbed PUBLIC frames offramp_formats nlohmann_json::nlohmann_json)

offramp_add_subfolders(.)
