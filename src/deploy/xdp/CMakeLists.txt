if(NOT OFFRAMP_XDP)
  return()
endif()
pkg_check_modules(BPF IMPORTED_TARGET GLOBAL libbpf>=1.0)
find_program(BPF_CLANG NAMES clang-22 clang)
if(NOT BPF_FOUND OR NOT BPF_CLANG)
  message(STATUS "No libbpf or no Clang: this build cannot deploy to an interface")
  return()
endif()

# The kernel's headers want the host's asm/ folder, which Clang leaves out when it builds for BPF.
list(TRANSFORM CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -idirafter OUTPUT_VARIABLE host_headers)
set(OFFRAMP_BPF_COMPILER
    ${BPF_CLANG} --target=bpf -mcpu=v3 -O2 -g -ffreestanding -Wall -Wextra
    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -I${PROJECT_SOURCE_DIR}/src ${BPF_CFLAGS} ${host_headers}
    CACHE INTERNAL "The command that builds C for BPF")

set(object ${CMAKE_CURRENT_BINARY_DIR}/program.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${OFFRAMP_BPF_COMPILER} -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/bpf/program.c
          -o ${object}
  DEPENDS bpf/program.c
  DEPFILE ${object}.d)

offramp_folder(USES deploy target/xdp LINKS PkgConfig::BPF)
set_source_files_properties(object.cpp PROPERTIES OBJECT_DEPENDS ${object}
                                                  COMPILE_DEFINITIONS BPF_OBJECT="${object}")
