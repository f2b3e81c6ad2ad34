#!/usr/bin/env bash
# Installs what is missing, builds trainsim, and runs Llama 3 405B on 16,384 H100s.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

need "${build_packages[@]}"
configure build
compile build trainsim_cli
build/bin/trainsim run llama3-405b
