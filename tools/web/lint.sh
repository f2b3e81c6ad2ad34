#!/usr/bin/env bash
# Checks the types and the style of the page's JavaScript, and of the reports' charts.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/packages.sh
need node-typescript eslint

tsc --project tools/web
# Only Debian's own build of Node looks there without being told.
export NODE_PATH=/usr/share/nodejs
# The default format needs packages that Debian only recommends.
eslint=(eslint --no-eslintrc --config tools/web/eslintrc.json --format unix)
"${eslint[@]}" --parser-options sourceType:module --global drawCharts \
  --rule 'max-len: [error, 120]' tools/web/page
"${eslint[@]}" sim/report/page/charts.js
