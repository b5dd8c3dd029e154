find_package(benchmark REQUIRED)

add_executable(inference-bench inference.cpp)
target_link_libraries(inference-bench PRIVATE offramp_classify offramp::offramp benchmark::benchmark)

offramp_add_subfolders(.)
