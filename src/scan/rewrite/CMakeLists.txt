offramp_folder(USES findings scan/ir scan/prove)
set_target_properties(offramp_scan_rewrite PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
