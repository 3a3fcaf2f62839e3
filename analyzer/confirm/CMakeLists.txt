exitlint_library(exitlint_confirm . gdb trail fault)
target_link_libraries(exitlint_confirm PUBLIC exitlint_db)
