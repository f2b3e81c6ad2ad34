#!/usr/bin/env bash
# check.sh PROGRAM LIBRARY_USER: what earlier releases stored still opens. See README.md beside this.
set -euo pipefail
program=$(realpath "$1")
library_user=$(realpath "$2")
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$here/stored/." "$work"
cd "$work"

# holds 'JQ CONDITION' ARGUMENT...
holds() {
  if ! { "$program" "${@:2}" --json >result.json && jq -e "$1" result.json >/dev/null; }; then
    echo "FAILED: trainsim ${*:2}: $1" && exit 1
  fi
}
# has SCENARIO KEY=VALUE...
has() {
  local pair
  for pair in "${@:2}"; do
    holds "any(.settings[]; \"\\(.key)=\\(.value)\" == \"$pair\")" show "$1"
  done
}

holds '[.gpu, .gpus, .fabric.tiers, .fabric.cables_by_tier.spine] == ["h200-sxm", 32, 2, 16]' platform platform.xml
holds '.fabric.cables_by_tier.spine == 32' platform platform.xml --set fabric.oversubscription=1
holds '.fabric.cables_by_tier.spine == 6' platform part-leaf.xml
holds '.nodes == 4' platform part-leaf.xml --set nodes=4
has job.yaml platform.fabric.routing=ecmp platform.cost.node=300000

holds "$(<searched.jq)" run searched.yaml
holds '.gpus.working == 64' run calibrated.yaml
mapfile -t fitted <calibrated.txt
has calibrated.yaml "${fitted[@]}"
holds '.gpus.total == 16 and .run.tokens >= 1e10' run sized.yaml
holds '.gpus.working == 128 and .parallelism.shard_group == 4' run every-key.yaml

# The first half of the sweep was made by aca4af1, and is kept as it is.
cp sweep/results.csv half.csv
holds '.resumed == 2 and .ran == 2 and .failed == 0 and any(.warnings[]; contains("another version"))' \
  sweep job.yaml --set failures.trace=incidents.csv --set failures.trace_nodes=8 \
  --vary recovery.restart=1min,9min --vary parallelism.tensor=2,4 -o sweep
diff <(cut -d, -f1-10 half.csv) <(sed -n '1p;2p;4p' sweep/results.csv | cut -d, -f1-10)

holds '.results[0] | .cluster.gpus == 64 and [.queues[].name] == ["research", "product"] and .jobs[2].completed == 2' \
  cluster cluster.yaml

# Each scenario of the plan's folder still runs as it was judged, and the plan can be run into that folder again.
while read -r scenario gpus layout; do
  holds ".gpus.working == $gpus and .layout == \"$layout\"" run "$scenario"
done < <(jq -r '.results[].work[] | "\(.scenario) \(.gpus) \(.layout)"' designs/plan.json)
holds '.pending == 0 and ([.results[].name] | sort) == ["new", "old"] and .limits.budget_usd == 9e6' plan plan.yaml -o designs

"$library_user" job.yaml | diff - <("$program" run job.yaml --set recovery.restart=3min --json 2>/dev/null)
