#!/usr/bin/env bash
# Runs every scenario, and every trainsim command that the README and the docs show.
set -euo pipefail
program=$(realpath "$1")
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p build/bin
ln -s "$program" build/bin/trainsim
cp -r "$root/scenarios" "$root/platforms" .
PATH=$work/build/bin:$PATH

count=0
try() {
  if ! bash -c "$1" >output 2>&1 </dev/null; then
    printf 'FAILED: %s\n' "$1" && cat output && exit 1
  fi
  count=$((count + 1))
}

while read -r file; do
  case $file in
    scenarios/cluster/*) try "trainsim cluster $file" ;;
    */replay.yaml) ;; # It needs traces, which its page exports.
    scenarios/plans/*) try "trainsim plan $file" ;;
    *) try "trainsim run $file" ;;
  esac
done < <(find scenarios -name '*.yaml' | sort)
for platform in platforms/*; do try "trainsim platform $platform"; done
# A command is a line of a ```sh block. Those that submit to Slurm are run by slurm.sh, and serve by web/run.sh.
# shellcheck disable=SC2016  # The backticks are Markdown.
while read -r command; do try "$command"; done < <(
  find "$root/README.md" "$root/docs" -name '*.md' -print0 | sort -z |
    xargs -0 sed -n '/^```sh$/,/^```$/p' | sed -e ':join' -e '/\\$/{N;s/\\\n//;b join}' |
    grep -E '^(build/bin/)?trainsim ' | grep -v -e --slurm -e 'trainsim serve'
)
echo "$count examples ran"
