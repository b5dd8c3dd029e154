# The public library. It holds the folders that it needs, and shows only its one header's names.
add_library(offramp_library SHARED predictor.cpp)
add_library(offramp::offramp ALIAS offramp_library)
target_link_libraries(offramp_library PRIVATE offramp_classify)
target_link_options(offramp_library PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
target_compile_features(offramp_library PUBLIC cxx_std_20)
target_sources(offramp_library PUBLIC FILE_SET HEADERS BASE_DIRS include
                                      FILES include/offramp/offramp.h)
set_target_properties(offramp_library PROPERTIES
  OUTPUT_NAME offramp
  EXPORT_NAME offramp
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
