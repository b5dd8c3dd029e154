if(NOT OFFRAMP_P4RUNTIME)
  return()
endif()
pkg_check_modules(GRPC grpc++ protobuf)
find_program(PROTOC protoc)
find_program(GRPC_PLUGIN grpc_cpp_plugin)
if(NOT GRPC_FOUND OR NOT PROTOC OR NOT GRPC_PLUGIN)
  message(STATUS "No gRPC: this build cannot deploy to a switch")
  return()
endif()

set(generated p4runtime.pb.cc p4runtime.pb.h p4runtime.grpc.pb.cc p4runtime.grpc.pb.h)
add_custom_command(
  OUTPUT ${generated}
  COMMAND ${PROTOC} -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. --grpc_out=.
          --plugin=protoc-gen-grpc=${GRPC_PLUGIN} p4runtime.proto
  DEPENDS p4runtime.proto)

# Loading gRPC's fifty shared libraries would take a third of the time that an XDP update may, so
# their archives are linked where there are any. OpenSSL stays shared, for its security updates.
set(libraries ${GRPC_STATIC_LIBRARIES})
list(REMOVE_DUPLICATES libraries)
set(archives "")
set(shared "")
foreach(name IN LISTS libraries)
  find_library(GRPC_ARCHIVE_${name} lib${name}.a HINTS ${GRPC_STATIC_LIBRARY_DIRS})
  if(name MATCHES "^(grpc|gpr|absl|upb|address_sorting|protobuf)" AND GRPC_ARCHIVE_${name})
    list(APPEND archives ${GRPC_ARCHIVE_${name}})
  else()
    list(APPEND shared ${name})
  endif()
endforeach()

offramp_folder(USES deploy target/p4 LINKS "$<LINK_GROUP:RESCAN,${archives}>" ${shared})
target_sources(offramp_deploy_p4runtime PRIVATE ${generated})
target_include_directories(offramp_deploy_p4runtime SYSTEM
                           PUBLIC ${CMAKE_CURRENT_BINARY_DIR} ${GRPC_INCLUDE_DIRS})
target_link_directories(offramp_deploy_p4runtime PUBLIC ${GRPC_LIBRARY_DIRS})
# The switch sets the pace, and this code is slow to optimise.
target_compile_options(offramp_deploy_p4runtime PRIVATE -O1)
