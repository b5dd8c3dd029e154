find_package(Eigen3 REQUIRED GLOBAL)
find_library(XGBOOST_LIBRARY xgboost REQUIRED)
offramp_folder(USES train formats)
target_link_libraries(offramp_train_learners PRIVATE Eigen3::Eigen ${XGBOOST_LIBRARY})
