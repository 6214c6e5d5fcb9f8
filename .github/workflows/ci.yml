name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.100 --profile default && rustup default 1.100
      - run: .ci/run

  # Direct3D and Metal have shader compilers of their own.
  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: cargo test --no-fail-fast -- --include-ignored
