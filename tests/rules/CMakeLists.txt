exitlint_suites(models exitlint_models)
exitlint_suites(engine test_solved)
exitlint_suites(support exitlint_rules)
exitlint_suites(driver "test_solved;exitlint_rules")
