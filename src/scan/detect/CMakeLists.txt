find_package(Eigen3 REQUIRED GLOBAL)
offramp_folder(USES scan/evidence formats LINKS Eigen3::Eigen)
set_target_properties(offramp_scan_detect PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
