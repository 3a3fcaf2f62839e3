# Include this file, and extend .exitlint in a job whose before_script writes the compile database:
#
#   exitlint:
#     extends: .exitlint
#     variables:
#       EXITLINT_REPOSITORY: <the git URL of exitlint>
#       EXITLINT_REF: <a commit, in full, or a tag>
#     before_script:
#       - apt-get update && apt-get install -y cmake g++ git
#       - cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
#
# docs/ci.md lists the other variables.
.exitlint:
  stage: test
  image: debian:12
  variables:
    GIT_DEPTH: "0" # a merge request is compared with its base
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    # The place is the same in each run, since the database knows Clang's headers by their paths.
    - tool=$PWD.exitlint-tool
    - rm -rf "$tool"
    - git init -q "$tool"
    - git -C "$tool" fetch -q --depth 1 "${EXITLINT_REPOSITORY:?set it to the git URL of exitlint}" "${EXITLINT_REF:-HEAD}"
    - git -C "$tool" checkout -q FETCH_HEAD
    - folder=$("$tool/ci/provide" "$tool/build" "${EXITLINT_TARBALL:-}" .exitlint/tool)
    - export PATH="$folder:$PATH"
    # A merged-results pipeline or a merge train builds on the target's newest commit, not on the diff's base.
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}
    - export EXITLINT_CHANGED_SINCE="${EXITLINT_CHANGED_SINCE-$base}"
    - |
      "$tool/ci/publish" gitlab exitlint-reports
  cache:
    key: exitlint-$CI_JOB_NAME_SLUG-$CI_COMMIT_REF_SLUG
    fallback_keys:
      - exitlint-$CI_JOB_NAME_SLUG-$CI_DEFAULT_BRANCH_SLUG
      - exitlint-$CI_JOB_NAME_SLUG-$CI_DEFAULT_BRANCH # for a GitLab that lacks the slug
    paths:
      - .exitlint/facts.db
      - .exitlint/tool
    when: always
  artifacts:
    when: always
    expose_as: exitlint report
    paths:
      - exitlint-reports/exitlint.html
    reports:
      codequality: exitlint-reports/gl-code-quality-report.json
