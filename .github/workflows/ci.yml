name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # .ci/install takes packages from Debian 12, and the recorder's tests need root and eBPF.
    container:
      image: rust:1.95-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          # Cargo cannot install from a shallow clone.
          fetch-depth: 0
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: |
          chown -R root: .
          rustup component add clippy rustfmt
      - run: .ci/run

  # .ci/run has done arm64 Linux. These also check the oldest Rust.
  other-platforms:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: cargo build --locked
      - run: .ci/try-platform windows
      - run: .ci/try-platform macos

  packages:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    env:
      RUSTUP_TOOLCHAIN: stable
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: pipx install maturin==1.16.0
      - run: .ci/package
      - name: Try the wheel
        run: |
          pipx install target/packages/*.whl
          cd "$(mktemp -d)"
          "$OLDPWD/.ci/try-binary" gcscope
      - name: Try the static binary in an empty root directory
        if: runner.os == 'Linux'
        run: |
          cd "$(mktemp -d)"
          tar --extract --file "$OLDPWD"/target/packages/*.tar.gz --strip-components 1
          "$OLDPWD/.ci/try-binary" sudo --preserve-env=TMPDIR chroot . /gcscope
      - uses: actions/upload-artifact@v4
        with:
          name: gcscope-${{ matrix.runner }}
          path: target/packages/*
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, other-platforms, packages]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Attach the archives and the wheels to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum gcscope-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes gcscope-* SHA256SUMS
