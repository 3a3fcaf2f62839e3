if(TARGET exitlint_rules)
  exitlint_suites(exitlint_cli)
endif()
