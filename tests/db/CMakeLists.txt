exitlint_suites(. exitlint_db)
