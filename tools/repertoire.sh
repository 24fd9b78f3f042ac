#!/usr/bin/env bash
# Proves the replies to 1.e3 and the losing first moves without a guide, and joins them into the
# repertoire that is compiled into antitb. Of two proofs of a line, the smaller stays, and is trimmed.
# It needs the tables of four men, and a build with the feature `train`. Run it again to resume.
#
# Usage: [REPLIES='d5 h6 ...'] [FIRST_MOVES='e4 ...'] tools/repertoire.sh [WORK_FOLDER [OPTION_OF_SOLVE...]]
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
antitb=${ANTITB:-$root/target/release/antitb}
work=${1:-$root/target/repertoire}
options=("${@:2}")
read -ra replies <<<"${REPLIES-d5 d6 Na6 g6 Nf6 h6 e5 h5 f5 a6 f6 a5 c6}"
read -ra first_moves <<<"${FIRST_MOVES-e4 d4 d3 Nc3 f4 Nf3 h4}"

prove() {
    local proof=$1 line=$2
    if [ ! -e "$proof" ]; then
        echo "$line"
        "$antitb" solve --line "$line" --out "$proof" "${@:3}" "${options[@]}"
    fi
}

[ -n "${ANTITB:-}" ] || cargo build --release --features train --manifest-path "$root/Cargo.toml"
"$antitb" trim --help >/dev/null
mkdir -p "$work/roots" "$work/parts"
for reply in "${replies[@]}"; do
    if [ "$reply" = c6 ]; then
        # The search may settle on 2.e4, whose proof is too large to ship.
        prove "$work/parts/c6-Bb5.proof" "e3 c6 Bb5"
    elif [ "$reply" = f6 ]; then
        # Users have learnt this move, so it stays though 2.Ba6 has a smaller proof.
        prove "$work/parts/f6-Qh5.proof" "e3 f6 Qh5"
    fi
    prove "$work/roots/e3-$reply.proof" "e3 $reply" --proofs "$work/parts"
done
for move in "${first_moves[@]}"; do
    prove "$work/roots/$move.proof" "$move" --for black
done
"$antitb" merge "$root/src/proof/e3.proof" "$work/roots" --out "$work/merged.proof"
# Named for its source, so that a run with other proofs does not resume from it.
trimmed=$work/trimmed-$(cksum <"$work/merged.proof" | tr ' ' -).proof
[ -e "$trimmed" ] || "$antitb" trim "$work/merged.proof" --out "$trimmed"
# A second pass takes off enough for the crate to fit the registry's limit.
"$antitb" trim "$trimmed" --effort 40 --out "$work/e3.proof"
"$antitb" verify --proof "$work/e3.proof"
cp "$work/e3.proof" "$root/src/proof/e3.proof"
