add_library(random_models STATIC random/random_models.cpp)
target_link_libraries(random_models PUBLIC harness offramp_model offramp_circuit)

offramp_tests(offramp_engine random_models)
