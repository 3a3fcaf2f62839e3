pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# One cmocka suite for each test_*.c in the current folder, linked with the given libraries and with the folder's
# other C files.
function(exitlint_suites)
  file(GLOB suites CONFIGURE_DEPENDS test_*.c)
  file(GLOB support CONFIGURE_DEPENDS *.c)
  list(FILTER support EXCLUDE REGEX "/test_[^/]*$")
  get_filename_component(folder "${CMAKE_CURRENT_SOURCE_DIR}" NAME)
  foreach(suite IN LISTS suites)
    get_filename_component(name "${suite}" NAME_WE)
    string(REPLACE "test_" "${folder}_" name "${name}")
    add_executable(${name} "${suite}" ${support})
    target_link_libraries(${name} PRIVATE PkgConfig::CMOCKA ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
