#!/usr/bin/env bash
# Times trainsim and prints the tables of docs/performance.md. Use an idle machine.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tools/packages.sh
need "${build_packages[@]}" time jq
configure build
compile build trainsim_cli
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# measure RUNS COMMAND...: sets seconds to the median time, and megabytes to the largest process's peak.
measure() {
  local run
  rm -f "$work/times"
  for ((run = 0; run < $1; run++)); do
    rm -rf "$work/sweep"
    /usr/bin/time -a -o "$work/times" -f '%e %M' "${@:2}" >"$work/output" 2>"$work/errors" || { cat "$work/errors" >&2 && exit 1; }
  done
  read -r seconds megabytes < <(sort -n "$work/times" | awk -v middle=$((($1 + 1) / 2)) 'NR == middle { print $1, int($2 * 1.024 / 1000) }')
}
ratio() { awk -v over="$1" -v under="$2" 'BEGIN { printf "%.*f", (over < under ? 2 : 1), over / under }'; }
row() { echo "| $1 | $seconds s | $megabytes MB |"; }

trainsim=build/bin/trainsim
llama=scenarios/llama3-405b.yaml
# Llama 3 on this many nodes, with the batch of each replica kept.
scaled() { echo "--set platform.nodes=$1 --set parallelism.data=$(($1 / 16)) --set training.global_batch=$1"; }
step_only=(--set failures=none --set simulation.replicas=1)

echo "| Work | Time | Memory |"
echo "|---|--:|--:|"
$trainsim platform platforms/llama3-cluster.yaml -o "$work/llama.xml" >/dev/null
compile build load_with_simgrid
measure 5 build/bin/load_with_simgrid "$work/llama.xml"
row "Baseline: stock SimGrid loads the 16,384-GPU XML"
measure 5 $trainsim run $llama
row "Llama 3: the step and 1,000 trials of 54 days"
measure 3 $trainsim run $llama --set "platform=$work/llama.xml"
row "The same, from the XML"
measure 5 $trainsim run $llama --set failures=typical
row "Llama 3 under \`failures: typical\`"
read -ra larger < <(scaled 16384)
measure 3 $trainsim run $llama "${larger[@]}"
row "131,072 GPUs"
measure 3 $trainsim run $llama "${larger[@]}" "${step_only[@]}" --set platform=platforms/eight-planes.yaml --set platform.fabric.routing=ecmp
row "One step on 131,072 GPUs over eight planes, with ECMP"
read -ra larger < <(scaled 131072)
measure 1 $trainsim run $llama "${larger[@]}" --set simulation.replicas=100
row "1,048,576 GPUs, 100 trials"
measure 5 $trainsim run scenarios/mlperf/gpt3-3584.yaml "${step_only[@]}" --set platform.nodes=64 \
  --set 'parallelism={tensor: 8, virtual_stages: 1}' --set training.global_batch=64
row "GPT-3, 512 GPUs, TP8 PP8, 8 micro-batches"
measure 3 $trainsim run scenarios/deepseek-v3.yaml "${step_only[@]}"
row "DeepSeek-V3, 2,048 GPUs, one step"
measure 3 $trainsim run tools/bench/deepseek-rl.yaml "${step_only[@]}"
row "A cycle of reinforcement learning: DeepSeek-V3 on 2,048 GPUs, with 8,192 responses of up to 32,768 tokens"
measure 3 $trainsim run $llama "${step_only[@]}" --set parallelism.placement=random
row "Llama 3's step, random placement and ECMP"
measure 1 $trainsim compare $llama --set parallelism.placement=random --vary platform.fabric.oversubscription=2,4
row "\`compare\`: Llama 3 scattered over two congested fabrics"
measure 3 $trainsim collective platforms/llama3-cluster.yaml --op alltoall --bytes 1GiB
row "All-to-all over 16,384 GPUs"
measure 3 $trainsim tune $llama --restart 1min,3min,10min
row "\`tune\` with three restart times, and its levers"
measure 1 $trainsim search $llama --json
row "\`search\`, 405B on 16,384 GPUs ($(jq -r '"\(.simulated) simulated, \(if .proven_fastest then "proven" else "not proven" end)"' "$work/output"))"
for scheduler in slurm kai; do
  measure 3 $trainsim cluster tools/bench/many-jobs.yaml --set scheduler=$scheduler
  row "\`cluster\`: six months of 2,048 GPUs and 100,000 jobs, under \`$scheduler\`"
done
measure 1 $trainsim plan tools/bench/twelve-designs.yaml
row "\`plan\`: twelve designs of up to 6,700 GPUs, for a 400B MoE, a 70B model and fine-tunes"
line=$(grep -m 1 'elapsed time per iteration' scenarios/own-cluster/train.log)
{ cat scenarios/own-cluster/train.log && head -c 200000000 < <(yes "$line") && echo; } >"$work/long.log"
measure 1 $trainsim calibrate scenarios/own-cluster/llama3-8b.yaml --training-log "$work/long.log" -o "$work/fitted.yaml"
row "\`calibrate\` on a training log of 200 MB"
compile build screen_layouts
measure 3 build/bin/screen_layouts $llama
row "Screening alone, with a rehearsal of all that fit: $(cat "$work/output") layouts a second"

echo
echo "| Change | Before | After | Ratio |"
echo "|---|--:|--:|--:|"
# versus LABEL "ARGUMENTS" "BEFORE" "AFTER" : the median of three pairs, because a machine's speed drifts.
versus() {
  local words before pair
  for ((pair = 0; pair < 3; pair++)); do
    read -ra words <<<"$2 $3" && measure 1 $trainsim "${words[@]}"
    before=$seconds
    read -ra words <<<"$2 $4" && measure 1 $trainsim "${words[@]}"
    echo "$before $seconds $(ratio "$seconds" "$before")"
  done | sort -n -k3 | awk -v label="$1" 'NR == 2 { print "| " label " | " $1 " s | " $2 " s | " $3 " |" }'
}
replay="run $llama --set model=null --set training.step_time=6.5s --set checkpoint.stall=1s --set recovery.load=4s"
versus "Llama 3, from its own faults to every way of losing time" "run" "$llama" "scenarios/failures/operations.yaml"
deep="run $llama --set model.layers=1022 --set simulation.replicas=100"
versus "1,022 layers, from GPUs that hold them to GPUs that do not" "$deep" "--set platform.gpu.memory=9000GB" ""
many="run $llama $(scaled 16384) ${step_only[*]} --set platform.fabric.nodes_per_leaf=null --set platform.fabric.gpus_per_pod=null"
planes="--set platform.nic.ports=8 --set platform.fabric.planes=8 --set platform.fabric.switch_radix=512"
versus "A step on 131,072 GPUs with ECMP, from one plane in three tiers to eight in two" "$many" "" "$planes"
versus "10 times the micro-batches" "run $llama ${step_only[*]}" "" "--set training.global_batch=20480"
versus "10 times the responses" "run tools/bench/deepseek-rl.yaml ${step_only[*]}" "" "--set training.rl.prompts=5120"
versus "10 times the days, faults only" "$replay" "" "--set training.duration=540d"
versus "10 times the trials, faults only" "$replay" "" "--set simulation.replicas=10000"
versus "10 times the jobs of \`cluster\`" "cluster tools/bench/many-jobs.yaml" "" "--set simulation.duration=1830d"
versus "One job in place of two, 20,000 trials" "$replay --set simulation.replicas=20000" "--jobs 2" "--jobs 1"
versus "One job in place of two, a sweep of 8" "sweep $llama --vary failures.scale=1,2 --vary simulation.seed=1,2,3,4 -o $work/sweep" "--jobs 2" "--jobs 1"
tests/web/run.sh $trainsim bench_page 2>/dev/null
