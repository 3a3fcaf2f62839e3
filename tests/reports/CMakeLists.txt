add_library(test_sample STATIC sample.c)
target_link_libraries(test_sample PUBLIC test_support exitlint_reports)
exitlint_suites(. test_sample)

add_executable(reports_render render/main.c)
target_link_libraries(reports_render PRIVATE test_sample)

# Distributions install Python modules for their own interpreter, which need not be the first on the path.
set(python "${Python3_EXECUTABLE}")
execute_process(COMMAND "${python}" -c "import jsonschema, selenium, yaml" RESULT_VARIABLE missing ERROR_QUIET)
if(missing AND EXISTS /usr/bin/python3)
  set(python /usr/bin/python3)
endif()

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  get_filename_component(module "${module}" NAME_WE)
  string(REGEX REPLACE "^test_" "reports_" name "${module}")
  add_test(NAME ${name} COMMAND "${python}" -B -m unittest -v ${module} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "RENDER=$<TARGET_FILE:reports_render>;EXITLINT=${PROJECT_BINARY_DIR}/exitlint;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e")
endforeach()

# These two need something that the project cannot carry, and say "skipped" without it.
set_tests_properties(reports_sarif_schema reports_actionlint PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
