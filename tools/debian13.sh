#!/usr/bin/env bash
# tools/debian13.sh [FOLDER]: runs the tests on Debian 13, which has SimGrid 4.0, in a chroot that is kept in
# FOLDER (build-debian13) for the next time. It needs root. DEBIAN_MIRROR chooses where packages come from.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

((EUID == 0)) || { echo "A chroot needs root. Run this with sudo." >&2 && exit 2; }
root=$(realpath -m "${1:-build-debian13}")
need debootstrap git rsync
[[ -e $root/etc/debian_version ]] || debootstrap --variant=minbase trixie "$root" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
rsync -a --delete --exclude=/.git --filter=':- .gitignore' ./ "$root/trainsim/"

# The mounts are private to this command, and end with it.
# shellcheck disable=SC2016  # The inner shell expands these.
unshare --mount sh -ec 'mount --rbind /proc "$1/proc"; mount --rbind /dev "$1/dev"
  chroot "$1" sh -ec "/trainsim/tools/test.sh; pkg-config --modversion simgrid"' sh "$root"
