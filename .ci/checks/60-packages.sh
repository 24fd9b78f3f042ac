#!/usr/bin/env bash
# The crates as others get them: packaged, type-checked for Windows, and under the fuzzers.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR=$PWD/target

echo "Fuzzers"
cargo fmt --manifest-path fuzz/Cargo.toml --check
# Nothing is linked, so libFuzzer's C++ is declared to be built.
CUSTOM_LIBFUZZER_PATH=$PWD/fuzz/Cargo.toml cargo clippy --quiet --manifest-path fuzz/Cargo.toml -- -D warnings

echo "Windows"
target=x86_64-pc-windows-msvc
sysroot=$(rustc --print sysroot)
if [[ ! -d $sysroot/lib/rustlib/$target ]]; then
    sysroot=$CARGO_TARGET_DIR/windows-$(rustc --version | cut -d' ' -f2)
    [[ -d $sysroot ]] ||
        micromamba create --quiet --yes --prefix "$sysroot" --channel conda-forge "rust-std-$target=${sysroot##*-}"
fi
# Nothing is linked, so zstd's C, which would need a Windows compiler, is declared to be built.
cargo clippy --quiet --locked --workspace --features train --target $target \
    --config "target.$target.rustflags=['--sysroot', '$sysroot']" \
    --config "target.$target.zstd.rustc-link-lib=['zstd']" -- -D warnings

echo "Packages"
rm -f target/package/*.crate
cargo package --quiet --locked --allow-dirty --no-verify --workspace --exclude antitb-c --exclude antitb-games
patches=()
for package in target/package/*.crate; do
    tar --extract --touch --file "$package" --directory "$scratch"
    folder=$(basename "$package" .crate)
    [[ $folder == antitb-[0-9]* ]] || patches+=(--config "patch.crates-io.${folder%-*}.path='$scratch/$folder'")
done
cargo check --quiet --manifest-path "$scratch"/antitb-[0-9]*/Cargo.toml "${patches[@]}"
