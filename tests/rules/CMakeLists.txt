add_library(rules_source OBJECT ../extract/source.c)
target_link_libraries(rules_source PUBLIC exitlint_extract PkgConfig::CMOCKA)
exitlint_suites(exitlint_rules rules_source)
