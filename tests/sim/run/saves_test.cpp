#include "tests/studies.hpp"

namespace trainsim {
namespace {

const std::string large_job =
    "platform: {gpu: h100-sxm, nodes: 1024}\n"
    "model: llama3-405b\n"
    "training: {sequence_length: 1024, global_batch: 1024, step_time: 6s, duration: 30d}\n"
    "parallelism: {tensor: 8, pipeline: 16}\n"
    "failures: llama3\n"
    "simulation: {replicas: 20}\n";

TEST(Save, WithPerfectSoftwareTakesWhatItsBytesAndFilesNeed) {
  const std::string perfect =
      "checkpoint={coordination: 0, copy_rate: 1TB/s, write_rate: 1TB/s, read_rate: 1TB/s}";
  const std::string store = "platform.storage={write_bandwidth: 1GB/s, read_bandwidth: 2GB/s}";
  const Json sync = run_of(small_job, {perfect, store, "checkpoint.mode=sync"})["checkpoint"];
  EXPECT_EQ(at(sync, "bytes"), 14 * 8'030'261'248.0);
  EXPECT_THAT(at(sync, "stall_s"), within(0.01, 112.4));
  EXPECT_THAT(at(sync, "load_s"), within(0.02, 56.2));
  const Json async = run_of(small_job, {perfect, store})["checkpoint"];
  EXPECT_LT(at(async, "stall_s"), 1);
  EXPECT_DOUBLE_EQ(at(async, "durable_after_s"), at(sync, "stall_s"));
  EXPECT_THAT(at(run_of(small_job, {perfect, "platform.storage.file_creates_per_s=0.1"}),
                 "checkpoint.durable_after_s"),
              within(0.05, 320));
}

TEST(Save, CopiesAtTheSoftwaresRate) {
  // 112.4 GB over 32 GPUs, at 1.8 GB/s each, after a barrier.
  EXPECT_THAT(at(run_of(small_job), "checkpoint.stall_s"), within(0.01, 0.5 + 112.4 / 32 / 1.8));
}

TEST(Save, ReachesTheShareOfItsStoreThatOneClusterDid) {
  // arXiv 2605.09370: 16% of 250 GB/s and 21.5% of 700 GB/s, on 504 GPUs.
  const Json save =
      run_of(small_job, {"platform={nodes: 63, storage: {write_bandwidth: 250GB/s, read_bandwidth: 700GB/s}}",
                         "model=llama3-70b", "parallelism.tensor=8", "training.global_batch=63",
                         "checkpoint.coordination=0"})["checkpoint"];
  EXPECT_THAT(at(save, "bytes") / (at(save, "durable_after_s") - at(save, "stall_s")) / 250e9,
              within(0.1, 0.16));
  EXPECT_THAT(at(save, "bytes") / at(save, "load_s") / 700e9, within(0.1, 0.215));
}

TEST(Save, TakesMinutesOnThousandsOfGpusAndAFasterStoreHelps) {
  const Json usual = run_of(large_job);
  for (const char* time : {"checkpoint.durable_after_s", "checkpoint.load_s"})
    EXPECT_THAT(at(usual, time), testing::AllOf(testing::Gt(60), testing::Lt(270))) << time;
  double slower = 0;
  for (const std::string rate : {"20GB/s", "200GB/s", "2TB/s"}) {
    const double goodput =
        at(run_of(large_job, {"platform.storage.write_bandwidth=" + rate}), "run.goodput.mean");
    EXPECT_GT(goodput, std::exchange(slower, goodput)) << rate;
  }
}

TEST(Save, NoMeasuredTimeBeatsTheBytesOverTheBandwidth) {
  for (const char* save : {"checkpoint.durable_after=5s", "checkpoint={mode: sync, stall: 5s}"}) {
    const Json slow = run_of(small_job, {save, "recovery.load=5s", "platform.storage.write_bandwidth=1GB/s"});
    EXPECT_THAT(at(slow, "checkpoint.durable_after_s"), within(0.001, 112.4));
    EXPECT_THAT(at(slow, "checkpoint.load_s"), within(0.001, 112.4));
    EXPECT_THAT(slow["warnings"].dump(), HasSubstr("cannot move 112 GB"));
    // A measurement overrules a store that is only assumed.
    EXPECT_EQ(at(run_of(small_job, {save}), "checkpoint.durable_after_s"), 5);
  }
}

TEST(Save, KeepsCopiesInMemoryWhenSparesAreFinite) {
  for (const std::string policy : {"wait", "shrink"}) {
    const Json run = run_of(
        large_job, {"checkpoint.tiers.memory={}", "recovery={spares: 2%, policy: " + policy + "}"})["run"];
    EXPECT_GT(at(run, "restores_by_tier.memory"), 0.8 * at(run, "faults.mean")) << policy;
  }
}

}  // namespace
}  // namespace trainsim
