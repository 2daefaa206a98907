# Builds a wheel for each system, tries it there, and keeps it with the bare program as an artifact of the run.
# Nothing is published.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
          - { target: aarch64-pc-windows-msvc, runner: windows-11-arm }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Need no Visual C++ runtime
        if: runner.os == 'Windows'
        run: echo 'RUSTFLAGS=-C target-feature=+crt-static' >> "$GITHUB_ENV"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: stable
          manylinux: "2_28"
          args: --release --strip --manifest-path crates/pml-check/Cargo.toml --out dist
      - name: Try the wheel
        run: |
          python -m pip install --no-index dist/*.whl
          pml-check test specs/pml-check.toml
          python -m zipfile --extract dist/*.whl unpacked
          cp unpacked/*.data/scripts/pml-check* LICENSE-* dist
      - uses: actions/upload-artifact@v4
        with:
          name: pml-check-${{ matrix.target }}
          path: dist
          if-no-files-found: error
