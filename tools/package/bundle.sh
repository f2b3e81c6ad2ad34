#!/usr/bin/env bash
# bundle.sh PROGRAM FOLDER: fills FOLDER with the program, every library that it loads, and their licences.
# It then runs on any Linux of the same architecture. The licences come from Debian's packages.
set -euo pipefail
program=$(realpath "$1")
folder=$(realpath -m "$2")
cd "$(dirname "$0")/../.."
source tools/packages.sh
licences=$folder/licences
mkdir -p "$folder/bin" "$folder/lib" "$licences"

install -m 755 tools/package/wrapper.sh "$folder/bin/trainsim"
install -m 755 --strip "$program" "$folder/lib/trainsim"
install -m 755 "$(ldd "$program" | awk '$1 ~ /^\// { print $1 }')" "$folder/lib/loader"
mapfile -t libraries < <(ldd "$program" | awk '$2 == "=>" { print $3 }')
install -m 644 "${libraries[@]}" "$folder/lib"

# A package may list a library under /lib or /usr/lib, so the pattern leaves that open.
mapfile -t patterns < <(realpath "${libraries[@]}" | sed 's|^/usr||; s|^|*|')
mapfile -t packages < <({
  dpkg-query --search "${patterns[@]}" | cut -d: -f1
  # Headers and Chart.js are compiled into the program.
  printf '%s\n' "${build_packages[@]}" | grep -E '^lib|-dev$'
} | sort -u)
for package in "${packages[@]}"; do cp -L "/usr/share/doc/$package/copyright" "$licences/$package.txt"; done
cp -rL /usr/share/common-licenses "$licences/common-licenses"
{
  echo "trainsim carries the packages below. Each has its licence in this folder, and the texts that those refer to"
  echo "as /usr/share/common-licenses are in common-licenses/. The source of each is the named source package of"
  echo "$(sed -n 's/^PRETTY_NAME="\(.*\)"/\1/p' /etc/os-release)."
  echo
  # shellcheck disable=SC2016  # These are dpkg's variables.
  dpkg-query --show --showformat='${Package}: ${source:Package} ${source:Version}\n' "${packages[@]}"
} >"$licences/README.txt"
