add_library(harness STATIC harness.cpp)
target_include_directories(harness PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(harness PUBLIC offramp_support GTest::gmock)
set_source_files_properties(harness.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
