#!/usr/bin/env bash
# Verifies the repertoire and a part of the built-in book, proves some lines again, and reads a
# Polyglot book with python-chess.
set -euo pipefail

antitb=$ANTITB
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

$antitb verify --proof repertoire
$antitb verify --book repertoire --line "e3 Nc6 Ba6 bxa6 a4 e6"
cargo test --workspace --lib -- --ignored --nocapture prove::
for reply in d5 Na6; do
    $antitb solve --line "e3 $reply" --out "$scratch/$reply.proof"
done

python3 -m venv "$scratch/venv"
export PATH=$scratch/venv/bin:$PATH
pip install --quiet --disable-pip-version-check --no-compile chess pytest ruff
ruff check --no-cache tests/book
pytest --quiet -p no:cacheprovider tests/book
