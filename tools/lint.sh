#!/usr/bin/env bash
# Checks formatting, the scripts, the layers, Python, JavaScript, and all C++ with clang-tidy.
# tools/test.sh must have configured build/.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
need "${lint_packages[@]}"

git ls-files -z '*.cpp' '*.hpp' | xargs -0 clang-format --dry-run --Werror
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck --external-sources
tools/python/lint.sh
tools/web/lint.sh
if git grep -lE '#include <(simgrid|xbt)' -- '*.cpp' '*.hpp' ':!sim/engine'; then
  echo "Only sim/engine/ may include SimGrid." && exit 1
fi
if git grep -lE '#include <(fstream|iostream|cstdio|filesystem|unistd)' -- models; then
  echo "models/ does no I/O." && exit 1
fi

if git grep -lE 'nlohmann|yaml-cpp' -- models sim tools/cli ':!sim/formats' ':!sim/report'; then
  echo "Only sim/formats/ and sim/report/ may know JSON or YAML." && exit 1
fi

# build/ may have joined the layers. Here they are apart, so the compiler cannot find a header of a wrong one.
configure build-layers -DTRAINSIM_JOIN=OFF
jq -r '.[].command | sub(" -o [^ ]+"; " -M -o /dev/null")' build-layers/compile_commands.json |
  xargs -d '\n' -n 1 -P "$(nproc)" sh -c

# Most of clang-tidy's time goes into the libraries' headers, so it reads the build's batches of files.
jq -r '.[].file' build/compile_commands.json |
  xargs -d '\n' -n 1 -P "$(nproc)" clang-tidy -p build --quiet --config-file=.clang-tidy \
    --extra-arg=-Wno-unknown-warning-option 2> >(grep -v 'warnings generated' >&2)
clang-tidy --quiet tests/fuzz/*.cpp docs/example/*.cpp -- -std=c++20 -I. -Isim/library/include 2> >(grep -v 'warnings generated' >&2)
