#!/usr/bin/env bash
# Installs the package and a clone's build, deletes what they came from, and uses them from elsewhere.
# It builds the committed main, so it takes minutes; .ci/run calls it.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
root=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
need "${build_packages[@]}" clang git dpkg-dev file

use_from() {
  (cd / && "$1/bin/trainsim" run "$1/share/trainsim/scenarios/llama3-405b.yaml" | grep "goodput$")
  # A link has no blank, unlike a lambda's parameters.
  local page link
  while IFS=: read -r page link; do
    [[ -e $(dirname "$page")/$link ]] || { echo "$page: the link to $link is broken" && exit 1; }
  done < <(grep -roP --include='*.md' '\]\(\K(?!https?:)[^)# ]+(?=[)#])' "$1/share/doc/trainsim")
  rm -rf "$work/consumer"
  cmake -S "$work/example" -B "$work/consumer" -DCMAKE_PREFIX_PATH="$1" --log-level=WARNING
  cmake --build "$work/consumer"
  "$work/consumer/restart_study" "$1/share/trainsim/scenarios/llama3-70b.yaml"
}
cp -r docs/example "$work/example"

echo "== The .deb"
configure build
compile build trainsim_cli trainsim
cpack --config build/CPackConfig.cmake -B "$work/package" >/dev/null
dpkg-deb --field "$work"/package/trainsim_*.deb Depends | grep libsimgrid
dpkg-deb --extract "$work"/package/trainsim_*.deb "$work/unpacked"
use_from "$work/unpacked/usr"

echo "== FetchContent and cmake --install, from a clone, with Clang"
cmake -S "$work/example" -B "$work/fetched" -G Ninja --log-level=WARNING \
  -DCMAKE_CXX_COMPILER=clang++ -DTRAINSIM_GIT="file://$root" -DTRAINSIM_GIT_TAG="$(git rev-parse HEAD)"
compile "$work/fetched"
"$work/fetched/restart_study" scenarios/llama3-70b.yaml
cmake --install "$work/fetched" --prefix "$work/installed" >/dev/null
rm -rf "$work/fetched"
use_from "$work/installed"
