# A project of its own, built against an installed offramp. See docs/library.md.
cmake_minimum_required(VERSION 3.25)
project(count_classes LANGUAGES CXX)

find_package(offramp REQUIRED)
find_library(PCAP pcap REQUIRED)

add_executable(count_classes count_classes.cpp)
target_link_libraries(count_classes PRIVATE offramp::offramp ${PCAP})
