add_library(frames STATIC frames.cpp)
target_link_libraries(frames PUBLIC harness offramp_packet)
