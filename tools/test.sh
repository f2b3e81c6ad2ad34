#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the tests. Arguments go to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

need "${build_packages[@]}" "${test_packages[@]}"
configure build -DTRAINSIM_TESTS=ON
compile build
ctest --test-dir build -j "$(nproc)" --output-on-failure "$@"
