#!/usr/bin/env bash
# names.sh PROGRAM: the program has every flag, key and JSON name that docs/reference/ gives.
# shellcheck disable=SC2016  # The backticks are Markdown.
set -euo pipefail
program=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$root"/tests/released/stored/*.* "$work"
cp "$root/scenarios/own-cluster/flags.txt" "$work"
cd "$work"
# An sbatch that only answers.
printf '#!/bin/sh\necho 1\n' >sbatch && chmod +x sbatch

while read -ra words; do
  PATH=$work:$PATH "$program" "${words[@]}" --json 2>/dev/null || true
  "$program" "${words[0]}" --help | grep -oE -e 'trainsim [a-z]+|--[a-z-]+' | jq -R .
done >answers.json <<'COMMANDS'
run every-key.yaml
run job.yaml --set training.phases=[{training:{"steps":9}}] --set training.sequence_length=262144
run job.yaml --set platform={"gpu":gb200,"nodes":36,"base":blueprint.yaml} --set recovery.spares.domains=1 --set parallelism.data=32
run job.yaml --set parallelism.tensor=1 --set training.sequence_length=65536 --set platform.nic.bandwidth=1.6Tbps
run job.yaml --set training.optimizer=muon
run topology.conf
run job.yaml --set training.sequence_length=null --set training.global_batch=null --set training.rl={"prompts":64,"samples":4,"prompt_tokens":9,"response_tokens":{"mean":9,"max":9}} --set training.data.bytes_per_sample=1kB
compare job.yaml --vary platform.gpu=a100-80gb,h100-sxm
plan plan.yaml -o designs
plan plan.yaml --set work.job.gpus=99999
search job.yaml --top 1 --set training.software.data_overlap=false
tune job.yaml
sweep job.yaml --vary parallelism.tensor=2,4 -o grid
sweep job.yaml --vary parallelism.tensor=2,4 -o grid --slurm
cluster cluster.yaml
size --params 1B --tokens 20B --gpus 8
import flags.txt --gpus 64
export job.yaml --to megatron
platform platform.xml
run job.yaml --set platform.fabric.copper=x
collective platform.xml --check all_reduce.log
collective platform.xml --op all_reduce --bytes 1GiB
calibrate logged.yaml --nccl-tests all_reduce.log --training-log train.log -o out.yaml
show job.yaml
list
schema
serve --port 99999
COMMANDS
jq -r '.. | (objects | keys[]), strings' answers.json | grep -oE -e '[[:alnum:]_-]+' | sort -u >known

cd "$root/docs/reference"
{
  grep -oE -e '--[a-z][a-z-]+' commands.md
  grep -oE '`[^`]+`' json.md | grep -oE -e '\b[a-z][a-z0-9_]+\b'
  grep -ohE '`(platform|model|training|parallelism|checkpoint|failures|recovery|simulation|calibration)(\.[a-z0-9_]+)+' \
    commands.md scenario.md platform.md input.md plan.md cluster.md traces.md | grep -oE '[a-z][a-z0-9_]+'
} | sort -u | comm -23 - "$work/known" >"$work/missing"
# These are JSON's own word, a flag's, those of --progress, and the kind of a fault in trainsim.
if grep -vxE 'null|internal|progress|task|check' "$work/missing"; then
  echo "FAILED: docs/reference/ gives the names above, and the program does not" && exit 1
fi
