offramp_folder(USES scan/prove/machine scan/prove/reference)
set_target_properties(offramp_scan_prove_symbolic PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
