#!/usr/bin/env bash
# Builds and lints the static site and the npm package, and uses both.
set -euo pipefail

clients=tests/server/clients
target=wasm32-unknown-unknown
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

.ci/install chromium-headless-shell clang llvm
[[ -d $clients/node_modules/puppeteer-core ]] || npm ci --prefix $clients --no-audit --no-fund --ignore-scripts
settings=$(.ci/add-target $target)
# shellcheck disable=SC2086,SC2163 # They are several words, or none.
export $settings CARGO_TARGET_DIR=$PWD/target

# The tests of the search need some speed.
export CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16
tools/web/build "$scratch" "$ANTITB_TABLES"

cargo fmt --check --all --manifest-path tools/web/Cargo.toml
# In the build's profile, it finds the build scripts and macros made.
cargo clippy --quiet --locked --release --manifest-path tools/web/Cargo.toml --target $target --all-features -- -D warnings
cargo clippy --quiet --locked --manifest-path tools/web/bindgen/Cargo.toml -- -D warnings
for project in tools/web/tsconfig*.json; do
    $clients/node_modules/.bin/tsc --project "$project"
done
$clients/node_modules/.bin/eslint --config $clients/eslint.config.js --max-warnings 0 tools/web

[[ ! -d ../shared/reference ]] || export ANTITB_REFERENCE=$PWD/../shared
npm install --offline --no-audit --prefix "$scratch" "$scratch"/*.tgz
cp tools/web/tests/package.test.js "$scratch/package.test.mjs"
node --test --test-reporter=spec "$scratch/package.test.mjs"

CHROMIUM=$(command -v chromium-headless-shell) ANTITB_SITE=$scratch/site MEANS=mouse QUICK=1 \
    node --test --test-reporter=spec $clients/site.test.js
