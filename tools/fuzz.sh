#!/usr/bin/env bash
# tools/fuzz.sh [SECONDS [PARSER]...]: fuzzes every parser, or these, under ASan and UBSan, for ten minutes each by default.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

need "${build_packages[@]}" clang libclang-rt-dev
configure build-fuzz -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only" \
  -DTRAINSIM_TESTS=ON -DTRAINSIM_SANITIZE=ON -DTRAINSIM_FUZZ=ON
parsers=(scenario platform_xml incidents survey logs history launch chakra)
(($# < 2)) || parsers=("${@:2}")
compile build-fuzz fuzz_parsers
for parser in "${parsers[@]}"; do
  corpus=build-fuzz/corpus/$parser
  mkdir -p "$corpus"
  TRAINSIM_PARSER=$parser build-fuzz/bin/fuzz_parsers -max_total_time="${1:-600}" -max_len=4096 -timeout=60 -rss_limit_mb=4096 \
    -artifact_prefix="build-fuzz/$parser-" "$corpus" tests/data tests/released/stored scenarios platforms
done
