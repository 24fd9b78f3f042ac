# Builds and tries the files of a release on each system, and attaches them to a draft of it.
name: release

on:
  push:
    tags: ["v[0-9]*", "[0-9]*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runner, since a binary needs at least the C library that it was built with.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, more: web }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install the tools
        run: |
          rustup toolchain install 1.95 --profile minimal --target wasm32-unknown-unknown
          rustup default 1.95
          python -m pip install "maturin>=1.8,<2"
      - run: python tools/release/build dist ${{ matrix.target }} ${{ matrix.more }}
      - run: python tools/release/check dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: parts
      - name: Attach the files
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sort -k2 parts/*/SHA256SUMS >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "antitb $GITHUB_REF_NAME" \
            --notes "CHANGELOG.md says what is new, and how to upgrade." parts/*/*antitb* SHA256SUMS
