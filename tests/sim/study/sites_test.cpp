#include "sim/keys/tables.hpp"
#include "sim/study/calibrate/calibrate.hpp"
#include "tests/studies.hpp"

// What differs from one site to the next, and what measuring it does to the range.

namespace trainsim {
namespace {

/// Modalities' 2.7B model on Leonardo, which took 0.859 s on 8 GPUs, 0.876 s on 64 and 1.689 s on 256.
const std::string on_leonardo =
    "platform: {gpu: {base: a100-80gb, memory_bandwidth: 1.64TB/s, mesh: true}, gpus_per_node: 4, nic: "
    "{bandwidth: 100Gbps}}\n"
    "model: {layers: 32, hidden: 2560, heads: 32, ffn: 10240, vocab: 50304, gated_mlp: false}\n"
    "training: {sequence_length: 4096, micro_batch: 2, software: {base: fsdp-2024, compiled: false}}\n"
    "parallelism: {sharding: zero3}\n"
    "failures: none\n"
    "simulation: {replicas: 1}\n";

Sets on_gpus(int gpus, Sets more = {}) {
  more.insert(more.begin(), {fmt::format("platform.nodes={}", gpus / 4),
                             fmt::format("training.global_batch={}", 2 * gpus)});
  return more;
}

double slow_reach(const Json& run) {
  return at(run, "accuracy.step_time_s.p95") / at(run, "step.time_s") - 1;
}
double fast_reach(const Json& run) {
  return 1 - at(run, "accuracy.step_time_s.p05") / at(run, "step.time_s");
}

/// The settings that `calibrate` writes.
Sets settings_of(const CalibrateResult& result) {
  Sets settings;
  for (const FittedKey& each : result.fitted) settings.push_back(each.key + "=" + each.after);
  settings.push_back("calibration=" + change_for(result.calibration).value);
  return settings;
}

Sets fitted_on_leonardo(const std::vector<std::pair<int, double>>& steps) {
  Measurements measurements;
  for (const auto& [gpus, seconds] : steps)
    measurements.runs.push_back({deployed(on_leonardo, on_gpus(gpus)), {"x.log", Seconds(seconds)}});
  return settings_of(calibrate_study(loaded_of(on_leonardo, on_gpus(8)), measurements, {.jobs = 2}));
}

TEST(Jitter, SlowsOnlyWideShardingAndTheRangeAllowsForIt) {
  const auto slowdown = [](int gpus, const Sets& more = {}) {
    return at(run_of(on_leonardo, on_gpus(gpus, more)), "step.time_s") /
           at(run_of(on_leonardo, on_gpus(8, {"platform.fabric.jitter=60us"})), "step.time_s");
  };
  EXPECT_LT(slowdown(32, {"platform.fabric.jitter=60us"}), 1.1);
  EXPECT_GT(slowdown(256, {"platform.fabric.jitter=60us"}), 1.6);
  EXPECT_LT(slowdown(256, {"platform.fabric.jitter=60us", "parallelism.shard_group=4"}), 1.2);

  const Json unknown = run_of(on_leonardo, on_gpus(256));
  EXPECT_GT(at(unknown, "accuracy.step_time_s.p95"), 1.6888);
  EXPECT_GT(slow_reach(unknown), 1.5 * slow_reach(run_of(on_leonardo, on_gpus(8))));
  EXPECT_GT(slow_reach(unknown),
            1.5 * slow_reach(run_of(on_leonardo, on_gpus(256, {"platform.fabric.jitter=6us"}))));
}

TEST(Calibrate, LearnsASitesJitterFromTwoSizesAndPredictsAThird) {
  const Sets fitted = fitted_on_leonardo({{8, 0.8588}, {256, 1.6888}});
  EXPECT_THAT(at(run_of(on_leonardo, on_gpus(8, fitted)), "step.time_s"), within(0.01, 0.8588));
  EXPECT_THAT(at(run_of(on_leonardo, on_gpus(256, fitted)), "step.time_s"), within(0.01, 1.6888));
  EXPECT_THAT(at(run_of(on_leonardo, on_gpus(64, fitted)), "step.time_s"), within(0.1, 0.876));
}

TEST(Calibrate, NarrowsTheRangeNearWhatWasMeasured) {
  const Sets fitted = fitted_on_leonardo({{8, 2.0}});
  const Json measured = run_of(on_leonardo, on_gpus(8, fitted));
  EXPECT_THAT(at(measured, "step.time_s"), within(0.005, 2.0));
  EXPECT_NEAR(slow_reach(measured), 0.03, 0.003);
  EXPECT_NEAR(fast_reach(measured), 0.03, 0.003);
  double nearer = slow_reach(measured);
  for (const int gpus : {16, 64, 512}) {
    const double reach = slow_reach(run_of(on_leonardo, on_gpus(gpus, fitted)));
    EXPECT_GT(reach, nearer) << gpus;
    nearer = reach;
  }
  for (const std::string change :
       {"platform.nic.bandwidth=5Gbps", "platform.gpu.base=h100-sxm", "training.sequence_length=16384"}) {
    Sets changed = on_gpus(8, fitted);
    changed.push_back(change);
    EXPECT_GT(slow_reach(run_of(on_leonardo, changed)), 0.08) << change;
  }
}

TEST(Calibrate, OnFewGpusLeavesTheDoubtOfMany) {
  const Json wide = run_of(on_leonardo, on_gpus(256, fitted_on_leonardo({{8, 0.8588}})));
  EXPECT_GT(slow_reach(wide), 0.5);
}

TEST(Calibrate, KeepsRunsThatDisagreeInsideTheRange) {
  const Sets fitted = fitted_on_leonardo({{8, 1.0}, {64, 0.85}});
  for (const auto& [gpus, measured] : {std::pair{8, 1.0}, {64, 0.85}}) {
    const Json run = run_of(on_leonardo, on_gpus(gpus, fitted));
    EXPECT_LT(at(run, "accuracy.step_time_s.p05"), measured);
    EXPECT_GT(at(run, "accuracy.step_time_s.p95"), measured);
  }
}

TEST(Calibrate, RefusesToUndoAnEarlierRun) {
  const Sets fitted = fitted_on_leonardo({{8, 0.9}});
  const auto again_on = [&](int gpus) {
    const Measurements measurements{
        {}, {}, {{deployed(on_leonardo, on_gpus(gpus, fitted)), {"x.log", Seconds(1)}}}};
    return calibrate_study(loaded_of(on_leonardo, on_gpus(8, fitted)), measurements, {.jobs = 2});
  };
  EXPECT_THAT(refusal([&] { again_on(64); }), HasSubstr("would undo it"));
  EXPECT_THAT(again_on(8).calibration, testing::SizeIs(1));
}

TEST(StatedRange, AllowsForAPackedJobBeingScatteredOnAThinFabric) {
  const auto reach_at = [](const std::string& ratio) {
    return slow_reach(run_of(small_job, {"platform={nodes: 16, fabric: {nodes_per_leaf: 8}}",
                                         "parallelism={tensor: 1, sharding: zero3}",
                                         "training={global_batch: 128, sequence_length: 2048}",
                                         "platform.fabric.oversubscription=" + ratio}));
  };
  EXPECT_GT(reach_at("4"), 1.2 * reach_at("1"));
}

}  // namespace
}  // namespace trainsim
