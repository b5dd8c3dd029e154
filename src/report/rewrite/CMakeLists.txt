if(OFFRAMP_SCAN)
  offramp_folder(USES report findings)
endif()
