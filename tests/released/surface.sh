#!/usr/bin/env bash
# surface.sh PROGRAM: prints what other programs can depend on, a line each: every command's flags, the keys of
# its JSON with their types, the keys of a scenario, the built-in names, and the columns of the CSV files.
set -euo pipefail
program=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$here"/stored/*.* "$work"
cd "$work"

# keys LABEL ARGUMENT...: a null counts as a key that exists, of any type.
keys() {
  "$program" "${@:2}" --json 2>/dev/null | jq -r --arg command "$1" '
    paths as $path | "json \($command) \($path | map(if type == "number" then "[]" else . end) | join("."))" as $key
    | $key, (getpath($path) | select(. != null) | "\($key): \(type)")'
}
settings() { "$program" show "$@" --json 2>/dev/null | jq -r '"key " + .settings[].key'; }

{
  for command in run compare tune search sweep size platform collective import calibrate show list; do
    "$program" $command --help | grep -E '^ +-' | cut -c1-30 | grep -oE -e '(^| |,)--?[a-z][a-z-]*' |
      sed "s/^[ ,]*/flag $command /"
  done
  keys run run every-key.yaml --trace step.json --power power.csv
  keys run run job.yaml --set training.sequence_length=262144
  keys run-measured run measured.yaml
  keys compare compare job.yaml --vary platform.gpu=a100-80gb,h100-sxm
  keys compare compare measured.yaml --vary recovery.restart=1min,1h
  keys tune tune job.yaml --restart 1min --spares 1
  keys search search job.yaml --top 1
  # Only a job unlike the measured ones has `extrapolating`, and its warning.
  keys compare compare job.yaml --vary training.sequence_length=4096,262144
  keys search search job.yaml --top 1 --set platform.gpu.bf16_tflops=9000
  keys sweep sweep job.yaml --vary parallelism.tensor=2,3 -o grid
  keys size size --params 70B --tokens 15T --gpus 4096
  keys platform platform platform.xml
  keys import import topology.conf
  keys collective collective platform.xml --op all_reduce --bytes 1GiB
  keys check collective platform.xml --check all_reduce.log --tolerance 100%
  keys calibrate calibrate logged.yaml --nccl-tests all_reduce.log --training-log train.log -o out.yaml
  keys show show job.yaml
  keys list list
  for scenario in every-key.yaml measured.yaml job.yaml; do settings $scenario; done
  settings job.yaml --set model=deepseek-v3 --set training.lora.rank=8
  settings measured.yaml --set 'model={parameters: 1B, time_per_sample: 1ms}' --set training.global_batch=64
  "$program" list --json | jq -r 'del(.warnings) | to_entries[] | "name \(.key) \(.value | arrays | .[])"'
  echo "columns power $(head -n 1 power.csv)"
  head -n 1 grid/results.csv | tr , '\n' | sed 's/^/column sweep /'
} | LC_ALL=C sort -u
