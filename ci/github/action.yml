name: exitlint
description: Check the locking and exit paths of C and C++ code, and annotate the findings.

inputs:
  build-dir:
    description: The folder that holds compile_commands.json. By default it is searched for.
    default: ""
  config:
    description: The configuration file. By default it is the project's .exitlint.yml.
    default: ""
  baseline:
    description: Fail only on findings that this file lacks.
    default: ""
  changed-since:
    description: Annotate, and fail on, only what is new or worse since this commit. Empty for the whole project.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.merge_group.base_sha || '' }}
  min-level:
    description: The lowest level shown, one of note, warning and error.
    default: warning
  fail-level:
    description: The lowest level that fails the step, one of note, warning, error and off.
    default: error
  strict:
    description: Whether to fail unless every unit is analysed in full.
    default: "false"
  arguments:
    description: More options for `exitlint check`, split at blanks.
    default: ""
  tarball:
    description: The path of an exitlint tarball to use in place of a build from source.
    default: ""
  upload-sarif:
    description: Whether to send the findings to code scanning, which needs `security-events` write permission.
    default: "false"
  name:
    description: Names the cache, the artifact and the code scanning category. Give each job of a matrix its own.
    default: exitlint

outputs:
  status:
    description: 0 for nothing at the failing level, 1 for findings, 2 if the job could not be done.
    value: ${{ steps.check.outputs.status }}
  reports:
    description: The folder that holds exitlint.html and exitlint.sarif.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Name the caches
      id: keys
      shell: bash
      env:
        TARBALL: ${{ inputs.tarball }}
      run: |
        echo "day=$(date -u +%F)" >>"$GITHUB_OUTPUT"
        if [ -z "$TARBALL" ] && ! command -v exitlint >/dev/null; then
          echo "build=$("$GITHUB_ACTION_PATH/../build-key")" >>"$GITHUB_OUTPUT"
        fi

    - name: Restore the build of exitlint
      id: tool
      if: steps.keys.outputs.build
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: .exitlint/tool
        key: exitlint-tool-${{ steps.keys.outputs.build }}

    - name: Install exitlint
      shell: bash
      env:
        TARBALL: ${{ inputs.tarball }}
      run: |
        "$GITHUB_ACTION_PATH/../provide" "$RUNNER_TEMP/exitlint" "$TARBALL" .exitlint/tool >>"$GITHUB_PATH"

    - name: Save the build of exitlint
      if: steps.keys.outputs.build && steps.tool.outputs.cache-hit != 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: .exitlint/tool
        key: ${{ steps.tool.outputs.cache-primary-key }}

    # A cache cannot be replaced, and all share one quota. A branch that requests are compared with adds a database
    # for each commit, since only that has the findings under its own flags. Any other adds one a day.
    - name: Restore the database
      id: database
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: .exitlint/facts.db
        key: >-
          ${{ inputs.name }}/${{ runner.arch }}/${{ steps.keys.outputs.build }}/${{
          (github.ref_protected || github.ref_name == github.event.repository.default_branch) && github.sha ||
          steps.keys.outputs.day }}
        restore-keys: ${{ inputs.name }}/${{ runner.arch }}/${{ steps.keys.outputs.build }}/

    # The status is kept for the last step, so that findings do not stop the reports from being published.
    - name: Analyse
      id: check
      shell: bash
      env:
        EXITLINT_BUILD_DIR: ${{ inputs.build-dir }}
        EXITLINT_CONFIG: ${{ inputs.config }}
        EXITLINT_BASELINE: ${{ inputs.baseline }}
        EXITLINT_CHANGED_SINCE: ${{ inputs.changed-since }}
        EXITLINT_MIN_LEVEL: ${{ inputs.min-level }}
        EXITLINT_FAIL_LEVEL: ${{ inputs.fail-level }}
        EXITLINT_STRICT: ${{ inputs.strict }}
        EXITLINT_ARGUMENTS: ${{ inputs.arguments }}
        UPLOAD_SARIF: ${{ inputs.upload-sarif }}
      run: |
        reports=exitlint-reports
        rm -f "$reports/exitlint.html" "$reports/exitlint.sarif"
        status=0
        upload=$("$GITHUB_ACTION_PATH/../boolean" upload-sarif "$UPLOAD_SARIF") &&
          "$GITHUB_ACTION_PATH/../publish" github "$reports" || status=$?
        echo "status=$status" >>"$GITHUB_OUTPUT"
        if [ -f "$reports/exitlint.html" ]; then
          echo "reports=$reports" >>"$GITHUB_OUTPUT"
          echo "upload-sarif=$upload" >>"$GITHUB_OUTPUT"
        fi

    # Nothing else can read what a pull request or a merge queue saves. The first does so only if it started cold.
    - name: Save the database
      if: >-
        steps.check.outputs.reports && steps.database.outputs.cache-hit != 'true' &&
        github.event_name != 'merge_group' && !(github.base_ref && steps.database.outputs.cache-matched-key)
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: .exitlint/facts.db
        key: ${{ steps.database.outputs.cache-primary-key }}

    - name: Upload the reports
      if: steps.check.outputs.reports
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.check.outputs.reports }}
        overwrite: true

    - name: Upload to code scanning
      if: steps.check.outputs.upload-sarif == 'true'
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.check.outputs.reports }}/exitlint.sarif
        category: ${{ inputs.name }}

    - name: Pass or fail
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
      run: exit "$STATUS"
