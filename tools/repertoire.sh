#!/usr/bin/env bash
# Proves the replies to 1.e3 without a guide, and joins them into the repertoire that is compiled
# into antitb. It needs the tables of four men, and zstd. Run it again to resume.
#
# Usage: [REPLIES='d5 h6 ...'] tools/repertoire.sh [WORK_FOLDER [OPTION_OF_SOLVE...]]
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
antitb=${ANTITB:-$root/target/release/antitb}
work=${1:-$root/target/repertoire}
read -ra replies <<<"${REPLIES:-d5 d6 Na6 g6 Nf6 h6 e5 h5 f5 a6 f6 a5}"

[ -x "$antitb" ] || cargo build --release --manifest-path "$root/Cargo.toml"
mkdir -p "$work"
proofs=()
for reply in "${replies[@]}"; do
    proof=$work/$reply.proof
    proofs+=("$proof")
    if [ ! -e "$proof" ]; then
        echo "1. e3 $reply"
        "$antitb" solve --line "e3 $reply" --out "$proof" "${@:2}"
    fi
done
"$antitb" merge "${proofs[@]}" --out "$work/e3.merged"
"$antitb" verify --proof "$work/e3.merged"
zstd -19 --force "$work/e3.merged" -o "$root/src/proof/e3.proof.zst"
