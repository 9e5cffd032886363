name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: bash .ci/run

  # These runners have no OpenGL 3.3. The tests that draw are for Linux only.
  desktop:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      # Tests compare files byte for byte, and each crate's licences are links.
      - run: git config --global core.autocrlf false && git config --global core.symlinks true
      - uses: actions/checkout@v4
      - run: cargo test --workspace --locked
      - name: Make a game, test it and ship it
        run: |
          game="$RUNNER_TEMP/Vallée d'été"
          cargo run --locked -- new "$game" --game --engine .
          (cd "$game" && cargo test)
          cargo run --locked -- ship "$game" -o "game-$RUNNER_OS.zip"
      - uses: actions/upload-artifact@v4
        with:
          name: game-${{ runner.os }}
          path: game-*.zip

  wine:
    runs-on: ubuntu-latest
    container: rust:1-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: cargo xtask windows
      - run: cargo xtask dist --windows
      - uses: actions/upload-artifact@v4
        with:
          name: upland-windows
          path: target/dist/*.zip
