exitlint_suites(exitlint_rules)
target_sources(rules_solver PRIVATE ../extract/source.c)
target_link_libraries(rules_solver PRIVATE exitlint_extract)
