# Defines the target `llvm` if the scanner is wanted and LLVM and Clang 22 are there.

include_guard(GLOBAL)
if(NOT OFFRAMP_SCAN)
  return()
endif()

# LLVM's own CMake package insists on every library that LLVM was built with, so ask llvm-config.
find_program(LLVM_CONFIG llvm-config-22)
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix OUTPUT_VARIABLE LLVM_PREFIX
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(LLVM_PREFIX ${LLVM_PREFIX} CACHE INTERNAL "Where LLVM is installed")
  find_path(CLANG_HEADERS clang/Frontend/CompilerInstance.h HINTS ${LLVM_PREFIX}/include)
  find_library(CLANG_LIBRARY clang-cpp HINTS ${LLVM_PREFIX}/lib)
  find_library(LLVM_LIBRARY LLVM HINTS ${LLVM_PREFIX}/lib)
endif()
if(NOT LLVM_LIBRARY OR NOT CLANG_LIBRARY OR NOT CLANG_HEADERS)
  message(STATUS "No LLVM and Clang 22: leaving out scan, rewrite and corpus")
  return()
endif()

add_library(llvm INTERFACE IMPORTED GLOBAL)
target_include_directories(llvm INTERFACE ${LLVM_PREFIX}/include)
target_link_libraries(llvm INTERFACE ${LLVM_LIBRARY})
