#!/usr/bin/env bash
# The cluster driver: lint, types, and tests on real Dask workers and a MinIO server on loopback.
set -euo pipefail

tools=$(mktemp -d)
trap 'rm -rf "$tools"' EXIT
export ANTITB=$PWD/target/release/antitb
cd tools/cluster

if ! command -v minio >/dev/null; then
    micromamba create --quiet --yes --prefix "$tools/minio" --channel conda-forge minio-server
fi
python3 -m venv "$tools/venv"
export PATH=$tools/venv/bin:$PATH:$tools/minio/bin
pip install --quiet --no-compile '.[s3,dev]'

ruff check --no-cache
ruff format --no-cache --check
mypy --cache-dir "$tools/mypy"
pytest --quiet -p no:cacheprovider
