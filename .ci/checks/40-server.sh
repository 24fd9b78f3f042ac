#!/bin/bash
# Lints the explorer, then drives the server with Chromium and with lichess's Python client.
set -euo pipefail

clients=tests/server/clients
scratch=$(mktemp -d)
trap '[[ -z ${server:-} ]] || kill "$server"; rm -rf "$scratch"' EXIT

.ci/install chromium-headless-shell
npm ci --prefix $clients --no-audit --no-fund --ignore-scripts
python3 -m venv "$scratch/python"
"$scratch/python/bin/pip" install --quiet --disable-pip-version-check --no-compile berserk ruff

$clients/node_modules/.bin/tsc --project $clients
$clients/node_modules/.bin/eslint --config $clients/eslint.config.js --max-warnings 0 \
    src/serve/explorer $clients
"$scratch/python/bin/ruff" check --no-cache $clients

exec 3< <(exec "$ANTITB" serve --bind 127.0.0.1:0 --json)
server=$!
read -r started <&3
ANTITB_URL=$(node --print 'JSON.parse(process.argv[1]).url' "$started")
CHROMIUM=$(command -v chromium-headless-shell)
export ANTITB_URL CHROMIUM

"$scratch/python/bin/python" $clients/test_berserk.py
QUICK=1 node --test --test-reporter=spec $clients/explorer.test.js
