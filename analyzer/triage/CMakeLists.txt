exitlint_library(exitlint_triage .)
target_link_libraries(exitlint_triage PUBLIC exitlint_git)
