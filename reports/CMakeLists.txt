exitlint_library(exitlint_reports escape scanning . formats hang answers)
target_link_libraries(exitlint_reports PUBLIC exitlint_db PRIVATE PkgConfig::ZLIB)
file(GLOB page_parts CONFIGURE_DEPENDS html/*.html html/*.css html/*.js)
exitlint_embed(exitlint_reports ${page_parts})
