exitlint_library(exitlint_confirm . gdb)
target_link_libraries(exitlint_confirm PUBLIC exitlint_db)
