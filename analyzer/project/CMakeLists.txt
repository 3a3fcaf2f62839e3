exitlint_library(exitlint_project .)
target_link_libraries(exitlint_project PUBLIC exitlint_db)
