exitlint_library(exitlint_facts base facts)
target_link_libraries(exitlint_facts PUBLIC PkgConfig::GLIB PkgConfig::XXHASH)

exitlint_library(exitlint_db results hang store store/asking)
target_link_libraries(exitlint_db PUBLIC exitlint_facts PkgConfig::SQLITE PkgConfig::JANSSON)
exitlint_embed(exitlint_db store/schema.sql store/schema_4.sql)
