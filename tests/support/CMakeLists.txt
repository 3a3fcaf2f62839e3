add_library(test_support STATIC testing.c scratch.c)
target_link_libraries(test_support PUBLIC PkgConfig::CMOCKA PkgConfig::GLIB)

add_library(test_findings STATIC findings.c)
target_link_libraries(test_findings PUBLIC test_support exitlint_git)

add_library(test_source STATIC source.c)
target_link_libraries(test_source PUBLIC test_support exitlint_extract)

add_library(test_solved STATIC solved.c)
target_link_libraries(test_solved PUBLIC test_source exitlint_rules)

add_library(test_journal_samples STATIC journal_samples.c)
target_link_libraries(test_journal_samples PUBLIC test_solved)
