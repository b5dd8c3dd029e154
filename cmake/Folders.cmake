# Each folder of src/ is one library that sees only the folders it names.

# offramp_folder([USES folder...] [LINKS library...] [EXCEPT file...])
#
# Builds the current folder's sources as offramp_<folder>; src/target/p4 becomes
# offramp_target_p4. Its include path holds a link to this folder alone, so including a header of a
# folder that is not in USES fails to compile.
function(offramp_folder)
  cmake_parse_arguments(ARG "" "" "USES;LINKS;EXCEPT" ${ARGN})
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / _ name ${folder})

  set(layer ${PROJECT_BINARY_DIR}/layers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${layer}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${layer}/${folder} SYMBOLIC)

  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources ${ARG_EXCEPT} "")
  add_library(offramp_${name} STATIC ${sources})
  target_include_directories(offramp_${name} PUBLIC $<BUILD_INTERFACE:${layer}>)

  if(NOT name STREQUAL support)
    list(APPEND ARG_USES support)
  endif()
  list(TRANSFORM ARG_USES REPLACE / _)
  list(TRANSFORM ARG_USES PREPEND offramp_)
  target_link_libraries(offramp_${name} PUBLIC ${ARG_USES} ${ARG_LINKS})
endfunction()

# Adds each folder below `parent` that has a CMakeLists.txt.
function(offramp_add_subfolders parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# offramp_program(name library...)
#
# Builds the commands in the current folder into one program beside `offramp`.
function(offramp_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources} ${PROJECT_SOURCE_DIR}/src/cli/main.cpp)
  target_link_libraries(${name} PRIVATE offramp_cli ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  set_property(GLOBAL APPEND PROPERTY OFFRAMP_PROGRAMS ${name})
endfunction()

# The programs look for their data beside themselves.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/data SYMBOLIC)
