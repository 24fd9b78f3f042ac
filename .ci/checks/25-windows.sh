#!/usr/bin/env bash
# Builds the command for Windows, and runs the main job under Wine.
set -euo pipefail

# The usual target calls a system library that Wine 8 lacks.
target=x86_64-win7-windows-gnu
WINEPREFIX=$(mktemp -d)
trap 'wineserver --kill || true; rm -rf "$WINEPREFIX"' EXIT
export WINEPREFIX WINEDEBUG=-all LC_ALL=C.UTF-8

.ci/install gcc-mingw-w64-x86-64-win32 wine wine64
settings=$(.ci/add-target $target)
# shellcheck disable=SC2086,SC2163 # They are several words, or none.
export $settings CARGO_TARGET_DIR=$PWD/target

cargo clippy --quiet --locked --workspace --features train --target $target -- -D warnings
cargo build --quiet --locked --release --target $target
python3 tools/release/main_job.py wine target/$target/release/antitb.exe
