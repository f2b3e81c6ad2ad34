#!/usr/bin/env bash
# make.sh [FOLDER]: builds trainsim, and writes a tarball and a wheel to FOLDER (dist). Neither needs a library of
# the machine that it runs on.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/packages.sh
need "${build_packages[@]}" python3-pip python3-hatchling
output=$(realpath -m "${1:-dist}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

configure build
compile build trainsim_cli
name=trainsim-$(build/bin/trainsim --version | cut -d' ' -f2)-linux-$(uname -m)
tools/package/bundle.sh build/bin/trainsim "$work/$name"
cp -r README.md CHANGELOG.md docs scenarios platforms "$work/$name"
tar -C "$work" --owner=0 --group=0 -czf "$work/$name.tar.gz" "$name"
TRAINSIM_PREBUILT=build/bin/trainsim /usr/bin/python3 -m pip wheel --quiet --no-index --no-build-isolation \
  --no-cache-dir --wheel-dir "$work" .
mkdir -p "$output"
chmod 644 "$work"/*.whl
mv --verbose "$work"/*.tar.gz "$work"/*.whl "$output"
