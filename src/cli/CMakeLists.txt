# The commands are spread over several programs, so that each loads only the libraries it needs.
# `offramp` hands each command to the program that has it.

find_package(CLI11 REQUIRED GLOBAL)
offramp_folder(LINKS CLI11::CLI11 EXCEPT front.cpp main.cpp static_fmt.cpp)
offramp_add_subfolders(.)

add_executable(offramp front.cpp)
target_include_directories(offramp PRIVATE ${PROJECT_BINARY_DIR}/layers/cli)
target_compile_definitions(offramp PRIVATE OFFRAMP_VERSION="${PROJECT_VERSION}")
if(OFFRAMP_LINKS_STATICALLY)
  offramp_link_statically(offramp)
else()
  target_link_options(offramp PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
endif()
set_target_properties(offramp PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(offramp offramp-classify offramp-core)
set_property(GLOBAL APPEND PROPERTY OFFRAMP_PROGRAMS offramp)

get_property(programs GLOBAL PROPERTY OFFRAMP_PROGRAMS)
add_custom_target(programs DEPENDS ${programs})
