option(OFFRAMP_FUZZ "Build the fuzzer, which needs Clang and the flags in fuzz/run" OFF)

add_library(fuzz_targets STATIC targets.cpp)
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(fuzz_targets PRIVATE INPUTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/inputs")
target_link_libraries(fuzz_targets PUBLIC offramp_dataset offramp_device offramp_findings
                                          offramp_formats offramp_target_p4)

# Always built, so that it is always checked.
add_library(fuzz_entry OBJECT main.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)

if(OFFRAMP_FUZZ)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_entry -fsanitize=fuzzer)
endif()
