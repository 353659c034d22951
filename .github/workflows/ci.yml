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
      - uses: actions/checkout@v7
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run

  # The commands and the workflow on the other systems, installed as a user would.
  portable:
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    timeout-minutes: 45
    env:
      PYTHONUTF8: "1" # the tests write their inputs without naming an encoding
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -c constraints.txt -e ".[dev]"
      - run: python -m pytest tests/documents tests/evaluation tests/studies tests/stored tests/text
      - run: bursty lm train README.md -o readme.lm
      - run: bursty lm perplexity readme.lm CHANGELOG.md
      - run: bursty lm compare README.md -o text --order 2 --methods katz kneser-ney
      - run: bursty classify compare tests/cases/leaks/headers.csv -o labelled --splits 2
