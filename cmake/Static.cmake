# Loading shared libraries takes longer than classifying a small capture. So the programs that
# scripts start most often are linked statically, where the system has the archives for that.

find_package(fmt REQUIRED GLOBAL)

set(OFFRAMP_LINKS_STATICALLY OFF)
if(OFFRAMP_STATIC AND fmt_VERSION_MAJOR EQUAL 9 AND NOT CMAKE_CROSSCOMPILING)
  include(CheckCXXSourceRuns)
  block()
    set(CMAKE_REQUIRED_LIBRARIES -static-pie gmpxx gmp)
    check_cxx_source_runs("#include <gmpxx.h>\nint main() { return mpz_class(0).get_str() != \"0\"; }"
                          STATIC_PROGRAM_RUNS)
  endblock()
  set(OFFRAMP_LINKS_STATICALLY ${STATIC_PROGRAM_RUNS})
endif()

# The program must not use what the C library loads at run time, such as iconv and host names.
function(offramp_link_statically program)
  target_link_options(${program} PRIVATE -static-pie LINKER:--gc-sections)
  set_target_properties(${program} PROPERTIES OFFRAMP_IS_STATIC ON)
endfunction()

# A folder links a shared library as $<${IN_DYNAMIC}:library>, which static programs leave out.
set(IN_STATIC $<BOOL:$<TARGET_PROPERTY:OFFRAMP_IS_STATIC>>)
set(IN_DYNAMIC $<NOT:${IN_STATIC}>)
