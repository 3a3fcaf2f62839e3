# Copy this to .github/workflows/exitlint.yml, and set two repository variables: EXITLINT_REPOSITORY to the
# OWNER/NAME of the exitlint repository that you use, and EXITLINT_REF to one of its commits, in full, or tags.
name: exitlint

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  exitlint:
    runs-on: ubuntu-latest
    # Debian 12 packages a libclang that is new enough. With the `tarball` input no container is needed.
    container: debian:12
    steps:
      - name: Require a version of exitlint
        if: ${{ !vars.EXITLINT_REPOSITORY || !vars.EXITLINT_REF }}
        run: |
          echo "::error::Set the repository variables EXITLINT_REPOSITORY and EXITLINT_REF."
          exit 2

      - name: Install what the project needs to configure
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates cmake g++ git make zstd
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # a pull request is compared with its base

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          repository: ${{ vars.EXITLINT_REPOSITORY }}
          ref: ${{ vars.EXITLINT_REF }}
          path: .exitlint-tool
          persist-credentials: false

      - name: Write the compile database
        run: cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

      - uses: ./.exitlint-tool/ci/github
        with:
          build-dir: build
          upload-sarif: true
