pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# The name of the test in a file: test_flags.c in tests/analyzer/project is project_flags.
function(exitlint_test_name file result)
  get_filename_component(file "${file}" ABSOLUTE)
  get_filename_component(folder "${file}" DIRECTORY)
  get_filename_component(folder "${folder}" NAME)
  get_filename_component(name "${file}" NAME_WE)
  string(REGEX REPLACE "^test_" "${folder}_" name "${name}")
  set(${result} "${name}" PARENT_SCOPE)
endfunction()

# One cmocka suite for each test_*.c in or below a folder, linked with the given libraries.
function(exitlint_suites folder)
  file(GLOB_RECURSE suites CONFIGURE_DEPENDS "${folder}/test_*.c")
  foreach(suite IN LISTS suites)
    exitlint_test_name("${suite}" name)
    add_executable(${name} "${suite}")
    target_link_libraries(${name} PRIVATE test_support ${ARGN})
    add_test(NAME ${name} COMMAND ${name})
  endforeach()
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
