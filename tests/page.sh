#!/usr/bin/env bash
# Opens each kind of report in headless Chromium: every chart must draw, and a user's markup must stay text.
set -euo pipefail
program=$(realpath "$1")
browser=$(command -v chromium || command -v chromium-browser) || { echo "skipped: no Chromium" && exit 77; }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cat >job.yaml <<'YAML'
name: '</script><img id=injected src=x onerror="document.body.remove()"> {{library}}'
platform: {gpu: h100-sxm, nodes: 4}
model: llama3-8b
training: {sequence_length: 4096, global_batch: 64, tokens: 100B}
parallelism: {tensor: 2, pipeline: 2}
simulation: {replicas: 50}
YAML
cat >cluster.yaml <<'YAML'
platform: {gpu: h100-sxm, nodes: 4}
jobs:
  '<img id=injected src=x>': {gpus: 8, duration: 1h, count: 9, queue: '</script><img id=injected src=x>'}
  training: {base: job.yaml, gpus: 16}
YAML
cat >plan.yaml <<'YAML'
work: {'<img id=injected src=x>': job.yaml}
candidates: {'</script><img id=injected src=x>': {gpu: h100-sxm}, other: {gpu: h200-sxm}}
limits: {deadline: 9d, budget: 9M}
YAML
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync "--user-data-dir=$work/profile")
((EUID != 0)) || flags+=(--no-sandbox)

for arguments in "run job.yaml" "compare job.yaml job.yaml --vary platform.nodes=2,4" "tune job.yaml --restart 1min,9min" \
  "search job.yaml --top 2" "sweep job.yaml --vary failures.scale=1,2 -o sweep" \
  "cluster cluster.yaml --vary scheduler=slurm,kai" "plan plan.yaml"; do
  read -ra words <<<"$arguments"
  "$program" "${words[@]}" --html page.html >/dev/null
  "$browser" "${flags[@]}" --dump-dom "file://$work/page.html" >dom.html 2>/dev/null
  canvases=$(grep -o '<canvas role' page.html | wc -l)
  grep -q "data-charts=\"$canvases\"" dom.html || { echo "$arguments: not all $canvases charts were drawn" && exit 1; }
  if grep -qE '<img|<(script|link)[^>]* (src|href)=' page.html || grep -q '<img id="injected"' dom.html; then
    echo "$arguments: the page has a user's markup, or loads something" && exit 1
  fi
done
