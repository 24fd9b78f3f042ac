#!/usr/bin/env bash
# The four-man set: verified, probed under a descriptor limit, and compared with outside values
# where ../shared holds them. And one table of six men.
set -euo pipefail

antitb=$ANTITB
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
ignored_tests() { cargo test --workspace --test commands -- --ignored --nocapture "$@"; }

$antitb verify --sample 1000 >/dev/null
$antitb verify KBNvK KRvBN PPvPP BPvNP
ignored_tests --skip outside

# Just above its floor, and the system refuses any memory beyond the budget.
budget_mib=300
(
    ulimit -d $((budget_mib * 1024))
    $antitb generate NNNNNvK --threads 2 --memory ${budget_mib}M --tables "$scratch/six"
)
$antitb verify NNNNNvK --sample 20000 --json --tables "$scratch/six" | grep '"digest_known":true'

if [ ! -d ../shared/reference ]; then
    echo "no ../shared: the comparisons with outside values are skipped"
    exit
fi
export ANTITB_REFERENCE=$PWD/../shared ANTITB_FICS_TABLES=$scratch/fics
$antitb generate --men 4 --rules fics --tables "$ANTITB_FICS_TABLES"
$antitb verify --sample 200 --rules fics --tables "$ANTITB_FICS_TABLES" >/dev/null
cp -r "$ANTITB_TABLES" "$scratch/five"
$antitb generate KRPvBN --tables "$scratch/five"
$antitb verify KQRvBN KRPvBN --sample 50000 --tables "$scratch/five"
ANTITB_TABLES=$scratch/five ignored_tests outside
$antitb verify --sample 5000 --against ../shared/syzygy >/dev/null
