#!/usr/bin/env bash
# The cluster driver: lint, types, and tests on real Dask workers and a MinIO server on loopback.
set -euo pipefail

tools=$(mktemp -d)
trap 'wait; rm -rf "$tools"' EXIT
cd tools/cluster

command -v minio >/dev/null ||
    micromamba create --quiet --yes --prefix "$tools/minio" --channel conda-forge minio-server &
minio=$!
# A pip of its own would take longer to install than most of the packages.
python3 -m venv --without-pip "$tools/venv"
python3 -m pip --python "$tools/venv" install --quiet --no-compile '.[s3,dev]'
wait $minio
export PATH=$tools/venv/bin:$PATH:$tools/minio/bin

ruff check --no-cache
ruff format --no-cache --check
# The tests spend much of their time waiting for processes.
mypy --cache-dir "$tools/mypy" &
types=$!
pytest --quiet -p no:cacheprovider
wait $types
