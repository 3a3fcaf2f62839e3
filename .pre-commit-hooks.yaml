# The analysis is of the whole program, so each hook runs once and asks git what is staged.
# `verbose` keeps the count of unchecked units visible when the hook passes.
- id: exitlint
  name: exitlint
  description: Checks the staged change with the exitlint on your PATH.
  entry: exitlint hook run
  language: system
  pass_filenames: false
  always_run: true
  verbose: true

- id: exitlint-build
  name: exitlint
  description: Checks the staged change with an exitlint that is built on first use and then cached.
  entry: ci/pre-commit-hook
  language: script
  pass_filenames: false
  always_run: true
  verbose: true
