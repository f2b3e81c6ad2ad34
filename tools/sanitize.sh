#!/usr/bin/env bash
# Runs the tests of the models and the readers, and some of the step, run and cluster simulations, under ASan and
# UBSan. tools/test.sh must have configured build/.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh
need jq
compile build sanitized_tests

build/bin/sanitized_tests --gtest_list_tests --gtest_output=json:build/tests.json >/dev/null
by_folder=$(jq -r '[.testsuites[].testsuite[] | select(.file | test("tests/(models|sim/(text|keys|formats|report))/"))
                    | "*." + .name] | join(":")' build/tests.json)
# Actors are threads here, which is some thirty times as slow, so these are the short ones.
steps='Step.Sends*:Step.Tensor*:Step.TheBubble*:Step.FoldedSends*:Step.ANonBlocking*:Hashing.*:Faults.*'
runs='LongRun.Replays*:LongRun.Simultaneous*:LongRun.*Shrunk*:LongRun.AStraggler*:Heal.Loses*:Phases.*:Pauses.*'
clusters='SharedCluster.APreemption*:SharedCluster.AQueue*:SharedCluster.*Share*:SharedCluster.Variants*'
too_long='Traffic.GoesRound*:Export.ImportsToTheSameJob*'
# Every simulation is a fork, which is slow while much freed memory is held back.
export ASAN_OPTIONS=quarantine_size_mb=16
shards=$(nproc)
seq 0 $((shards - 1)) | xargs -P "$shards" -I{} env GTEST_TOTAL_SHARDS="$shards" GTEST_SHARD_INDEX={} \
  build/bin/sanitized_tests --gtest_brief=1 --gtest_filter="$by_folder:$steps:$runs:$clusters-$too_long"
