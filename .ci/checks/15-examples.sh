#!/usr/bin/env bash
# Runs the examples of these pages. Each starts in a folder that has the files of
# .ci/inputs, and the four-man set in `tables`.
set -euo pipefail

pages=(
    README.md
    docs/first-{tables,engine,lines}.md
    docs/{analysis,books,commands,export,games,openings,proofs,uci,workshop}.md
)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PATH=$scratch/venv/bin:$PATH PYTHONDONTWRITEBYTECODE=1

python3 -m venv "$scratch/venv"
pip install --quiet --disable-pip-version-check --no-compile mypy pytest ruff
ruff check --no-cache .ci
ruff format --no-cache --check .ci
mypy --strict --cache-dir "$scratch/mypy" .ci/*.py
pytest --quiet -p no:cacheprovider .ci/test_examples.py

ln -s "$(realpath "$ANTITB")"{,-games} "$scratch/venv/bin"
ln -s "$PWD/target/debug/examples/best_move" "$scratch/venv/bin"
cp -r .ci/inputs "$scratch/start"
cp -r "$ANTITB_TABLES" "$scratch/start/tables"
unset ANTITB_TABLES

# The README's first command runs where there are no tables yet.
first=$(sed -n 's/^cargo run --release -- /antitb /p' README.md)
(cd "$(mktemp -d -p "$scratch")" && bash -c "$first") | grep "Black wins"

# The walk-through shows the program that the tests' build has compiled.
sed -n '/^```rust$/,/^```$/{/^```/!p}' docs/first-engine.md | diff - examples/best_move.rs

python .ci/examples.py "$scratch/start" "${pages[@]}"
