#!/usr/bin/env bash
# Rewrites the tables of keys and the figures that the README and the guides quote. Read the diff: the words
# around a figure may have to change with it.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

need "${build_packages[@]}" "${test_packages[@]}"
configure build -DTRAINSIM_TESTS=ON
compile build tests
TRAINSIM_UPDATE_DOCS=1 build/bin/tests --gtest_filter='Manual.*:Readme.*:*Guide.*' --gtest_brief=1
