name: exitlint
description: Check the locking and exit paths of C and C++ code, and annotate the findings.

inputs:
  build-dir:
    description: The folder that holds compile_commands.json. By default it is searched for.
    default: ""
  config:
    description: The configuration file. By default it is the nearest .exitlint.yml.
    default: ""
  baseline:
    description: Fail only on findings that this file lacks.
    default: ""
  changed-since:
    description: Annotate, and fail on, only what the changes since this commit touch. Empty for the whole project.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || '' }}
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
    - name: Install exitlint
      shell: bash
      env:
        TARBALL: ${{ inputs.tarball }}
      run: |
        "$GITHUB_ACTION_PATH/../provide" "$RUNNER_TEMP/exitlint" "$TARBALL" >>"$GITHUB_PATH"

    - name: Restore the database
      uses: actions/cache/restore@v4
      with:
        path: .exitlint/facts.db*
        key: ${{ inputs.name }}/${{ runner.arch }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.name }}/${{ runner.arch }}/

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
      run: |
        reports=exitlint-reports
        rm -f "$reports/exitlint.html" "$reports/exitlint.sarif"
        status=0
        "$GITHUB_ACTION_PATH/../publish" github "$reports" || status=$?
        echo "status=$status" >>"$GITHUB_OUTPUT"
        if [ -f "$reports/exitlint.html" ]; then
          echo "reports=$reports" >>"$GITHUB_OUTPUT"
        fi

    - name: Save the database
      if: steps.check.outputs.reports
      uses: actions/cache/save@v4
      with:
        path: .exitlint/facts.db*
        key: ${{ inputs.name }}/${{ runner.arch }}/${{ github.run_id }}-${{ github.run_attempt }}

    - name: Upload the reports
      if: steps.check.outputs.reports
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}
        path: ${{ steps.check.outputs.reports }}
        overwrite: true

    - name: Upload to code scanning
      if: steps.check.outputs.reports && inputs.upload-sarif == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.reports }}/exitlint.sarif
        category: ${{ inputs.name }}

    - name: Pass or fail
      shell: bash
      env:
        STATUS: ${{ steps.check.outputs.status }}
      run: exit "$STATUS"
