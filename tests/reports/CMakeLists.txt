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

# A test that runs these Python modules in one process.
function(exitlint_report_test name)
  add_test(NAME ${name} COMMAND "${python}" -B -m unittest -v ${ARGN} WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "RENDER=$<TARGET_FILE:reports_render>;EXITLINT=${PROJECT_BINARY_DIR}/exitlint;PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/e2e")
endfunction()

file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  get_filename_component(module "${module}" NAME_WE)
  if(module MATCHES "^test_html_")
    list(APPEND browser_modules ${module})
  else()
    string(REGEX REPLACE "^test_" "reports_" name "${module}")
    exitlint_report_test(${name} ${module})
  endif()
endforeach()

# One test for each browser, since starting it is costly. The second shows the sanitizers nothing new.
set(browsers chromium)
if(NOT EXITLINT_SANITIZE)
  list(APPEND browsers firefox)
endif()
foreach(browser IN LISTS browsers)
  exitlint_report_test(reports_html_${browser} ${browser_modules})
  set_property(TEST reports_html_${browser} APPEND PROPERTY ENVIRONMENT TEST_BROWSER=${browser})
  set_tests_properties(reports_html_${browser} PROPERTIES COST 40)
endforeach()
if(TEST reports_html_firefox)
  set_tests_properties(reports_html_firefox PROPERTIES LABELS slow)
endif()

# These two need something that the project cannot carry, and say "skipped" without it.
set_tests_properties(reports_sarif_schema reports_actionlint PROPERTIES SKIP_REGULAR_EXPRESSION "OK \\(skipped")
