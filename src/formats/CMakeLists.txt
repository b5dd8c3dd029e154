find_package(nlohmann_json REQUIRED GLOBAL)
offramp_folder(USES model)

file(GLOB onnx_sources CONFIGURE_DEPENDS onnx/*.cpp)
target_sources(offramp_formats PRIVATE ${onnx_sources})
target_link_libraries(offramp_formats PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
