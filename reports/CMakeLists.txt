exitlint_library(exitlint_reports .)
target_link_libraries(exitlint_reports PUBLIC exitlint_db)
exitlint_embed(exitlint_reports html/report.html html/report.css html/report.js)
