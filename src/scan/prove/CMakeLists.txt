offramp_add_subfolders(.)
offramp_folder(USES findings scan/ir scan/prove/machine scan/prove/reference scan/prove/symbolic)
set_target_properties(offramp_scan_prove PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)
