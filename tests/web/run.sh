#!/usr/bin/env bash
# run.sh PROGRAM [TEST]...: drives `trainsim serve` in headless Chromium, and checks what its server refuses.
set -euo pipefail
TRAINSIM=$(realpath "$1")
export TRAINSIM
shift
cd "$(dirname "$0")/../.."
source tools/packages.sh
need chromium chromium-driver python3-selenium procps

cd tests/web
# Debian's own Python is the one that has its packages.
/usr/bin/python3 -B -m unittest "$@"
