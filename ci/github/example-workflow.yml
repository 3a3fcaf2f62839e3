# Copy this to .github/workflows/exitlint.yml, and set the repository variable EXITLINT_REPOSITORY to the
# OWNER/NAME of the exitlint repository that you use.
name: exitlint

on:
  push:
    branches: [main]
  pull_request:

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
      - name: Install what the project needs to configure
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates cmake g++ git make zstd
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a pull request is compared with its base

      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.EXITLINT_REPOSITORY }}
          path: .exitlint-tool

      - name: Write the compile database
        run: cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

      - uses: ./.exitlint-tool/ci/github
        with:
          build-dir: build
          upload-sarif: true
