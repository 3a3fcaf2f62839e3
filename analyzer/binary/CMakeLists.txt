exitlint_library(exitlint_binary .)
target_link_libraries(exitlint_binary PUBLIC exitlint_db PRIVATE PkgConfig::ELF)
