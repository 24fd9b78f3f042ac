#!/usr/bin/env bash
# The crates as others get them: packaged and under the fuzzers. And the lints of the release tools.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$PWD/target

echo "Fuzzers"
cargo fmt --manifest-path fuzz/Cargo.toml --check
# Nothing is linked, so libFuzzer's C++ is declared to be built.
CUSTOM_LIBFUZZER_PATH=$PWD/fuzz/Cargo.toml cargo clippy --quiet --manifest-path fuzz/Cargo.toml -- -D warnings

echo "Release tools"
.ci/install shellcheck
shellcheck --severity warning .ci/{run,install,add-target} .ci/checks/*.sh tools/web/build
python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile mypy ruff
"$scratch/venv/bin/ruff" check --no-cache tools/release
"$scratch/venv/bin/ruff" format --no-cache --check tools/release
"$scratch/venv/bin/mypy" --strict --scripts-are-modules --cache-dir "$scratch/mypy" tools/release/{build,check,main_job.py}
micromamba create --quiet --yes --prefix "$scratch/lint" --channel conda-forge actionlint
"$scratch/lint/bin/actionlint" .github/workflows/*.yml

echo "Packages"
rm -f target/package/*.crate
cargo package --quiet --locked --allow-dirty --no-verify --workspace --exclude antitb-c --exclude antitb-games
patches=()
for package in target/package/*.crate; do
    bytes=$(stat --format %s "$package")
    ((bytes < 10000000)) || { echo "$package has $bytes bytes, and the registry takes 10 MB"; exit 1; }
    tar --extract --touch --file "$package" --directory "$scratch"
    folder=$(basename "$package" .crate)
    [[ $folder == antitb-[0-9]* ]] || patches+=(--config "patch.crates-io.${folder%-*}.path='$scratch/$folder'")
done
cargo check --quiet --manifest-path "$scratch"/antitb-[0-9]*/Cargo.toml "${patches[@]}"
