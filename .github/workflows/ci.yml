name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # As root in Debian, where .ci/run installs all it needs: Python 3.11, and then 3.13.
    container: debian:${{ matrix.debian }}
    strategy:
      fail-fast: false
      matrix:
        debian: [bookworm, trixie]
    timeout-minutes: 90
    steps:
      # Without git, the checkout would be a plain folder, and a test installs from a clone.
      - run: apt-get update && apt-get install -y ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
