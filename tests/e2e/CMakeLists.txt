file(GLOB modules CONFIGURE_DEPENDS test_*.py)
foreach(module IN LISTS modules)
  get_filename_component(module "${module}" NAME_WE)
  string(REGEX REPLACE "^test_" "e2e_" name "${module}")
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${module}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES COST 5 ENVIRONMENT
                       "EXITLINT=$<TARGET_FILE:exitlint>;EXITLINT_SANITIZED=$<BOOL:${EXITLINT_SANITIZE}>")
endforeach()
set_tests_properties(e2e_confirm_deadlocks PROPERTIES COST 60)
set_tests_properties(e2e_bounds e2e_confirm_commands e2e_confirm_processes e2e_confirm_throws e2e_gate e2e_hook
                     e2e_install e2e_limits e2e_pch e2e_programs PROPERTIES COST 20)

add_test(NAME own_sources COMMAND exitlint check -p "${PROJECT_BINARY_DIR}" --db own_sources.db --strict
                                  --fail-level warning)
set_tests_properties(own_sources PROPERTIES COST 30 ENVIRONMENT EXITLINT_ASSERT=1)

set_tests_properties(e2e_bounds e2e_limits e2e_pch e2e_install e2e_confirm_commands e2e_confirm_deadlocks
                     e2e_confirm_processes e2e_confirm_throws own_sources PROPERTIES LABELS slow)
