offramp_program(offramp-classify offramp_report_classify)
if(OFFRAMP_LINKS_STATICALLY)
  offramp_link_statically(offramp-classify)
  target_sources(offramp-classify PRIVATE ../static_fmt.cpp)
  target_include_directories(offramp-classify
                             PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
