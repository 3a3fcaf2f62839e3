# The analysis is of the whole program, so each hook runs once and asks git what is staged.
# `verbose` keeps the count of unchecked units visible when the hook passes.
# The stages have their old names, since Debian 12's pre-commit 3.0 refuses the new ones; 4.x warns once and takes both.
- id: exitlint
  name: exitlint
  description: Checks the staged change with the exitlint on your PATH.
  entry: exitlint hook run
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [commit, merge-commit, push, manual]
  minimum_pre_commit_version: 2.2.0

- id: exitlint-build
  name: exitlint
  description: Checks the staged change with an exitlint that is built on first use and then cached.
  entry: ci/pre-commit-hook
  language: script
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [commit, merge-commit, push, manual]
  minimum_pre_commit_version: 2.2.0
