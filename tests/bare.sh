#!/usr/bin/env bash
# bare.sh [RELEASE]...: installs the tarball and the wheel of dist/ in a bare chroot of each Debian release (bullseye
# and trixie), with no compiler and no SimGrid, and runs Llama 3. It needs root. DEBIAN_MIRROR chooses the mirror.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
((EUID == 0)) || { echo "A chroot needs root. Run this with sudo." >&2 && exit 2; }
need debootstrap
(($# > 0)) || set -- bullseye trixie

for release in "$@"; do
  root=$PWD/build-bare/$release
  [[ -e $root/etc/debian_version ]] ||
    debootstrap --variant=minbase --include=python3-venv "$release" "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"} >/dev/null
  rm -rf "$root/try" && mkdir "$root/try"
  cp dist/trainsim-*.tar.gz dist/trainsim-*.whl "$root/try"
  cat >"$root/try/steps" <<'STEPS'
cd /try
if command -v cc || ls /usr/lib/*/libsimgrid* 2>/dev/null; then echo "This system is not bare." && exit 1; fi
tar -xzf trainsim-*.tar.gz
ln -s /try/trainsim-*/bin/trainsim linked
./linked run llama3-405b | grep 'MFU, .* goodput$'
# The Python package needs Python 3.10.
python3 -c 'import sys; sys.exit(sys.version_info < (3, 10))' || exit 0
python3 -m venv venv
venv/bin/pip install --quiet --no-index trainsim-*.whl
venv/bin/trainsim run llama3-405b | grep 'MFU, .* goodput$'
venv/bin/python -c 'import trainsim; assert trainsim.run("llama3-405b").gpus.working == 16384'
STEPS
  echo "== $release"
  # The mounts are private to this command, and end with it.
  # shellcheck disable=SC2016  # The inner shell expands these.
  unshare --mount sh -ec 'mount --rbind /proc "$1/proc"; mount --rbind /dev "$1/dev"
    env -i PATH=/usr/sbin:/usr/bin:/bin chroot "$1" sh -e /try/steps' sh "$root"
done
