# The commands are spread over several programs, so that each loads only the libraries it needs.
# `offramp` hands a command that it lacks to the companion that has it.

find_package(CLI11 REQUIRED GLOBAL)
offramp_folder(LINKS CLI11::CLI11 EXCEPT main.cpp)
target_compile_definitions(offramp_cli PRIVATE OFFRAMP_VERSION="${PROJECT_VERSION}")

offramp_add_subfolders(.)

get_property(programs GLOBAL PROPERTY OFFRAMP_PROGRAMS)
add_custom_target(programs DEPENDS ${programs})
