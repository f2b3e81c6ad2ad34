#!/usr/bin/env bash
# run.sh PROGRAM [TEST]...: drives `trainsim serve` in headless Chromium, and checks what its server refuses.
set -euo pipefail
TRAINSIM=$(realpath "$1")
export TRAINSIM
shift
cd "$(dirname "$0")/../.."
source tools/packages.sh
need chromium chromium-driver python3-selenium procps

# Debian has no axe.
export AXE=$PWD/.cache/axe/node_modules/axe-core/axe.min.js
if [[ ! -e $AXE ]]; then
  command -v npm >/dev/null || need npm
  npm install --silent --ignore-scripts --prefix .cache/axe axe-core@4.14.1
fi

cd tests/web
# Debian's own Python is the one that has its packages.
/usr/bin/python3 -B -m unittest "$@"
