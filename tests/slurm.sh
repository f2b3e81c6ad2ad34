#!/usr/bin/env bash
# Starts a one-node Slurm on loopback, submits a sweep to it, and compares the table with a local run's.
set -euo pipefail
program=$(realpath "$1")
PATH=$PATH:/usr/sbin
skip() { echo "skipped: $1" && exit 77; }
((EUID == 0)) || skip "slurmd needs root"
for needed in munged slurmctld slurmd sbatch; do command -v $needed >/dev/null || skip "no $needed"; done

work=$(mktemp -d)
daemons=()
finish() {
  ((${#daemons[@]} == 0)) || kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$work"
}
trap finish EXIT
cd "$work"
chmod 755 .
mkdir state spool "it's a folder"
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
port=$((20000 + $$ % 10000))
export SLURM_CONF=$work/slurm.conf
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort=$port
SlurmdPort=$((port + 1))
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=ALL Default=YES
CONF

# eventually SECONDS COMMAND...
eventually() {
  local tries
  for ((tries = 2 * $1; tries > 0; tries--)); do
    "${@:2}" && return 0
    sleep 0.5
  done
  return 1
}

munged -F -f --key-file=munge.key --socket="$work/munge.socket" --pid-file=munged.pid --seed-file=munged.seed >munged.log 2>&1 &
daemons+=($!)
eventually 10 test -S munge.socket || skip "munged cannot start here"
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D -N localhost >slurmd.log 2>&1 &
daemons+=($!)
eventually 30 sh -c 'sinfo -h -o %t 2>/dev/null | grep -qx idle' || skip "Slurm cannot start here: $(tail -n 3 slurmctld.log slurmd.log)"

cd "it's a folder"
cat >job.yaml <<'YAML'
platform: {gpu: h100-sxm, nodes: 2}
model: llama3-8b
training: {sequence_length: 4096, global_batch: 64}
parallelism: {tensor: 2}
YAML
# shellcheck disable=SC2016  # It must reach the job unexpanded.
sweep=("$program" sweep job.yaml --set 'name=$(touch expanded)' --vary "platform.nodes=1,2,4" --vary "recovery.restart=1min,9min")
"${sweep[@]}" -o "on slurm" --slurm --shards 3
"${sweep[@]}" -o here >/dev/null
eventually 120 cmp -s "on slurm/results.csv" here/results.csv || { tail "on slurm"/slurm-*.log ../*.log && exit 1; }
eventually 30 sh -c '! squeue -h | grep -q .'
[[ ! -e expanded ]]
