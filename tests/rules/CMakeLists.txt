exitlint_suites(models exitlint_models)
exitlint_suites(engine test_solved)
exitlint_suites(support exitlint_rules)
