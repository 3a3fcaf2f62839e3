exitlint_library(exitlint_db .)
target_link_libraries(exitlint_db PUBLIC PkgConfig::GLIB PkgConfig::XXHASH PkgConfig::SQLITE PkgConfig::JANSSON)
exitlint_embed(exitlint_db schema.sql)
