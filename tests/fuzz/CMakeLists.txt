# Each fuzz_NAME.c is a libFuzzer target, which ci/fuzz builds with clang. Other builds only compile them.
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
if(NOT EXITLINT_FUZZ)
  add_library(fuzz_targets OBJECT ${sources})
  target_link_libraries(fuzz_targets PRIVATE PkgConfig::GLIB)
  return()
endif()

foreach(source IN LISTS sources)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE exitlint_backtrace exitlint_project exitlint_triage)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endforeach()
