offramp_folder(USES scan/evidence formats)
set_target_properties(offramp_scan_detect PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
