#!/usr/bin/env bash
# tools/accuracy.sh        regenerates docs/accuracy.md, its plot, and the errors that `run` states
# tools/accuracy.sh fit    first refits the built-in parameters to the measurements
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

case ${1:-} in
  fit) tasks=(fit-kernels fit-memory fit-steps fit-workloads report check) ;;
  "") tasks=(report check) ;;
  *) echo "usage: tools/accuracy.sh [fit]" >&2 && exit 2 ;;
esac
need "${build_packages[@]}" "${test_packages[@]}"
configure build -DTRAINSIM_TESTS=ON
for task in "${tasks[@]}"; do
  # The built-in files are compiled in, and each task may have changed them.
  compile build trainsim-accuracy trainsim_cli
  build/bin/trainsim-accuracy "$task"
done
