exitlint_library(exitlint_git .)
target_link_libraries(exitlint_git PUBLIC exitlint_db)
