#!/usr/bin/env bash
# Runs every scenario, and every trainsim command that the README and the docs show.
set -euo pipefail
program=$(realpath "$1")
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
mkdir -p build/bin
cp -r "$root/scenarios" "$root/platforms" .
PATH=$work/build/bin:$PATH
# tests/docs/ checks the examples' figures. Here they need only work, so they are made short.
cat >build/bin/trainsim <<SHORTENED
#!/bin/sh
case \$1 in
  run | compare | tune) exec "$program" "\$@" --set simulation.replicas=20 ;;
  cluster) exec "$program" "\$@" --set simulation.duration=1d ;;
  plan) exec "$program" "\$@" --set options=null --set uncertain=null ;;
  *) exec "$program" "\$@" ;;
esac
SHORTENED
chmod +x build/bin/trainsim
sed -i 's/^    model: .*/&\n    simulation: {replicas: 20}/' scenarios/plans/*.yaml

count=0
try() {
  if ! bash -c "$1" >output 2>&1 </dev/null; then
    printf 'FAILED: %s\n' "$1" && cat output && exit 1
  fi
  count=$((count + 1))
}

# A command is a line of a ```sh block. Those that submit to Slurm are run by slurm.sh, and serve by web/run.sh.
# shellcheck disable=SC2016  # The backticks are Markdown.
find "$root/README.md" "$root/docs" -name '*.md' -print0 | sort -z |
  xargs -0 sed -n '/^```sh$/,/^```$/p' | sed -e ':join' -e '/\\$/{N;s/\\\n//;b join}' |
  grep -E '^(build/bin/)?trainsim ' | grep -v -e --slurm -e 'trainsim serve' >commands
sed -i 's/12512/1472/; s/data: 782/data: 92/; s/shard_group=46/shard_group=4/' scenarios/failures/100k-gpus.yaml commands

while read -r file; do
  case $file in
    scenarios/cluster/*) command="trainsim cluster $file" ;;
    scenarios/plans/*) command="trainsim plan $file" ;;
    *) command="trainsim run $file" ;;
  esac
  grep -qF "$command" commands || try "$command"
done < <(find scenarios -name '*.yaml' | sort)
for platform in platforms/*; do try "trainsim platform $platform"; done
while read -r command; do try "$command"; done <commands
echo "$count examples ran"
