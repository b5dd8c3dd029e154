find_package(FastFloat REQUIRED GLOBAL)
find_library(UTF8PROC_LIBRARY NAMES libutf8proc.a utf8proc REQUIRED)
offramp_folder(USES packet model engine LINKS ${UTF8PROC_LIBRARY})
target_link_libraries(offramp_dataset PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float>)
