include(${PROJECT_SOURCE_DIR}/cmake/Llvm.cmake)
if(NOT TARGET llvm)
  return()
endif()

set(folders scan_scanner scan_corpus scan_rewrite report_scan report_corpus report_rewrite)
list(TRANSFORM folders REPLACE "(.+)" "$<TARGET_NAME_IF_EXISTS:offramp_\\1>")
offramp_program(offramp-scan ${folders})
