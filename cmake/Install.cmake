# A tree that can be moved, and a Debian package of it. The programs and their data share one
# folder, where each finds the others; bin/offramp is a relative link into it.

if(NOT PROJECT_IS_TOP_LEVEL)
  # A project that fetched this one builds only what it links.
  get_property(programs GLOBAL PROPERTY OFFRAMP_PROGRAMS)
  set_target_properties(${programs} PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Where libraries go, below the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The programs

get_property(programs GLOBAL PROPERTY OFFRAMP_PROGRAMS)
set_target_properties(${programs} offramp_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs} DESTINATION lib/offramp)
install(DIRECTORY data/ DESTINATION lib/offramp/data)

file(CREATE_LINK ../lib/offramp/offramp ${PROJECT_BINARY_DIR}/layers/offramp SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/layers/offramp DESTINATION bin)

# Installs what offramp prints, given these arguments, as a file below share/.
function(offramp_install_output file arguments)
  cmake_path(GET file FILENAME name)
  cmake_path(GET file PARENT_PATH folder)
  set(draft ${PROJECT_BINARY_DIR}/printed/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/printed)
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:offramp>\" ${arguments}
                                OUTPUT_FILE \"${draft}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${draft} DESTINATION share/${folder})
endfunction()

offramp_install_output(man/man1/offramp.1 manual)
offramp_install_output(bash-completion/completions/offramp "completion bash")
offramp_install_output(zsh/vendor-completions/_offramp "completion zsh")
offramp_install_output(fish/vendor_completions.d/offramp.fish "completion fish")

install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

# The library

add_dependencies(programs offramp_library)
install(TARGETS offramp_library EXPORT offramp FILE_SET HEADERS)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/offramp)
install(EXPORT offramp NAMESPACE offramp:: FILE offramp-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(offramp-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/offramp-config-version.cmake DESTINATION ${package_folder})

# The Debian package: `cpack` in the build folder. Linked libraries are found by dpkg-shlibdeps.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The offramp project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "move packet processing off the host CPU")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"Compiles a trained classifier into match-action tables for a switch or XDP,
and finds the algorithms in a program that a SmartNIC can take over.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(TARGET llvm)
  # `scan` runs Clang on the user's sources, which include the standard headers.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, libc6-dev")
endif()
include(CPack)
