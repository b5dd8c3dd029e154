offramp_folder(USES scan/ir)

# Most of the time to build a file here goes to LLVM's headers, so several files share them.
set_target_properties(offramp_scan_evidence PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
