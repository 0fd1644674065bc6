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

  oldest-rust:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: |
          version="$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)"
          rustup toolchain install "$version" --profile minimal
          cargo "+$version" check --workspace --locked

  binaries:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older Ubuntu, so that the binaries need no newer glibc than 2.35.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/dist/gcscope${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install stable --profile minimal --no-self-update --target "$TARGET"
      - run: cargo +stable build --profile dist --locked --target "$TARGET"
      - run: .ci/try-binary "$BINARY"
      - name: Pack it with its manual and completions
        run: |
          folder="gcscope-$TARGET"
          mkdir -p "$folder/completions"
          cp -R "$BINARY" README.md LICENSE-APACHE LICENSE-MIT docs "$folder"
          "$BINARY" man >"$folder/gcscope.1"
          "$BINARY" completions bash >"$folder/completions/gcscope.bash"
          "$BINARY" completions zsh >"$folder/completions/_gcscope"
          "$BINARY" completions fish >"$folder/completions/gcscope.fish"
          "$BINARY" completions powershell >"$folder/completions/_gcscope.ps1"
          tar -czf "$folder.tar.gz" "$folder"
      - uses: actions/upload-artifact@v4
        with:
          name: gcscope-${{ matrix.target }}
          path: gcscope-${{ matrix.target }}.tar.gz
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [test, oldest-rust, binaries]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Attach the binaries to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum gcscope-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes gcscope-*.tar.gz SHA256SUMS
