#!/bin/bash
# The library as engines link it, from Rust, C, C++ and Python, and the UCI engine.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR="$PWD/target" PATH="$work/venv/bin:$PATH:/usr/games"
ANTITB_TABLES=$(realpath "$ANTITB_TABLES")

.ci/install cbindgen cmake cppcheck fairy-stockfish pkg-config valgrind
python3 -m venv "$work/venv"
pip install --quiet --disable-pip-version-check chess maturin mypy pytest pytest-timeout ruff

echo "Licences"
licences() { cargo tree --locked --edges normal,build --target all --prefix none --format '{p} {l}' "$@"; }
# The command does link GPL crates, which shows that the search can find one.
[[ $(licences --package antitb) == *GPL* ]]
{
    licences --package antitb --no-default-features --features analysis,generate
    licences --package antitb-solve --features train
    licences --package antitb-c
    licences --manifest-path tools/python/Cargo.toml
    licences --manifest-path tools/web/Cargo.toml --package antitb-wasm --features prober
} >"$work/licences"
# A crate that offers MIT as one choice is not bound by another.
if grep GPL "$work/licences" | grep -v " MIT OR "; then
    echo "a library build depends on the GPL crates above" >&2
    exit 1
fi

echo "Rust"
answer=$(target/debug/examples/alpha_beta "$ANTITB_TABLES" "7k/6p1/8/8/8/8/8/RR2N3 w")
grep -E 'by search with [1-9][0-9]* table hits' <<<"$answer"

echo "C and C++"
make --silent -C tools/c check-header all
make --silent -C tools/c install PREFIX="$work/prefix"
make --silent -C tools/c check PREFIX="$work/prefix" TABLES="$ANTITB_TABLES"
for declarations in -UWITH_HEADER -DWITH_HEADER; do
    cc -std=c99 -Wall -Wextra -Wpedantic -Werror -Wno-deprecated-declarations $declarations tests/release/api.c \
        -I"$work/prefix/include" -L"$work/prefix/lib" -Wl,-rpath,"$work/prefix/lib" -lantitb -o "$work/release"
    "$work/release" tests/fixtures "$(mktemp -d -p "$work")"
done
cppcheck --quiet --enable=warning,portability --error-exitcode=1 -I tools/c/include tools/c/{examples,tests}

echo "Python"
cargo fmt --check --manifest-path tools/python/Cargo.toml
cargo clippy --quiet --release --locked --manifest-path tools/python/Cargo.toml -- -D warnings
maturin build --quiet --release --locked --manifest-path tools/python/Cargo.toml --out "$work/wheels"
pip install --quiet --disable-pip-version-check --no-index "$work"/wheels/*.whl
ruff check --no-cache tools/python tests/release tests/uci
ruff format --no-cache --check tools/python tests/release tests/uci
mypy --strict --cache-dir "$work/mypy" tools/python/benches tests/uci/{analysis,games,endgames,lengths,openings,match,studies,test_clients}.py
(cd "$work" && python -m mypy.stubtest --allowlist <(echo antitb.antitb) antitb)
pytest --quiet --timeout 600 -p no:cacheprovider tools/python/tests tests/release tests/uci
for rules in lichess fics; do
    own=(--rules "$rules" --tables "$work/$rules")
    "$ANTITB" generate PPvP KPvR "${own[@]}"
    "$ANTITB" export syzygy PPvP KPvR "${own[@]}" --out "$work/$rules-syzygy"
    python tools/python/benches/versus_syzygy.py "$work/$rules"{,-syzygy} PPvP KPvR KKvR BPvP PvP --rules "$rules" --boards 500
done
if [[ -d ../shared/syzygy ]]; then
    python tools/python/benches/versus_syzygy.py "$ANTITB_TABLES" ../shared/syzygy --men 3 --boards 1000
else
    echo "no ../shared/syzygy, so no comparison with python-chess"
fi

echo "Games"
python tests/uci/endgames.py --won 100 --drawn 20
"$ANTITB" generate --men 3 --dtw --tables "$work/depths"
python tests/uci/endgames.py --won 50 --drawn 10 --tables "$work/depths"
python tests/uci/openings.py --games 2
python tests/uci/analysis.py play "$work/games.pgn" --count 5 --time 0.01
python tests/uci/analysis.py reviews "$work/games.pgn" --time 0.3
python tests/uci/studies.py puzzles --count 5
python tests/uci/studies.py endings --count 10
for player in own fronted; do
    python tests/uci/match.py "$player" "$work/$player.jsonl" --games 2 --time 2+0.02 --overhead 500
done
