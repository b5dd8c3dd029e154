find_package(GTest REQUIRED)
include(GoogleTest)

# Tests spend their time in the product, so they are built unoptimised, which is far quicker.
add_compile_options(-O0)

# offramp_tests(library...)
#
# Builds the current folder's sources into one test program.
function(offramp_tests)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/tests ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / _ name ${folder}_tests)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE harness GTest::gmock_main ${ARGN})
  gtest_discover_tests(${name} TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 900)
endfunction()

offramp_add_subfolders(.)
