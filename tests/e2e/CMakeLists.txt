file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  get_filename_component(module "${module}" NAME_WE)
  string(REGEX REPLACE "^test_" "e2e_" name "${module}")
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
                       "EXITLINT=$<TARGET_FILE:exitlint>;EXITLINT_SANITIZED=$<BOOL:${EXITLINT_SANITIZE}>")
endforeach()

add_test(NAME own_sources COMMAND exitlint check -p "${PROJECT_BINARY_DIR}" --db own_sources.db --strict
                                  --fail-level warning)
set_tests_properties(own_sources PROPERTIES PROCESSORS 2 ENVIRONMENT EXITLINT_ASSERT=1)
