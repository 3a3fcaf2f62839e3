exitlint_library(exitlint_cli console config quoting session chains commands)
target_link_libraries(exitlint_cli PUBLIC exitlint_rules exitlint_reports exitlint_binary exitlint_backtrace
                                          exitlint_gate exitlint_outcomes exitlint_confirm
                                          PkgConfig::YAML PkgConfig::PCRE2 Threads::Threads m)
target_compile_definitions(exitlint_cli PRIVATE EXITLINT_SANITIZED=$<BOOL:${EXITLINT_SANITIZE}>)

add_executable(exitlint commands/main.c)
target_link_libraries(exitlint PRIVATE exitlint_cli)
set_target_properties(exitlint PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(exitlint exitlint-worker)
