#include "sim/study/search/search.hpp"
#include "tests/studies.hpp"

// What a result says of its own error, its memory and its assumptions.

namespace trainsim {
namespace {

double reach_with(const std::vector<std::string>& assignments) {
  const Json run = run_of(small_job, assignments);
  EXPECT_LT(at(run, "accuracy.step_time_s.p05"), at(run, "step.time_s"));
  return at(run, "accuracy.step_time_s.p95") / at(run, "step.time_s") - 1;
}

TEST(StatedRange, WidensAwayFromWhatWasMeasured) {
  const double usual = reach_with({});
  EXPECT_THAT(usual, testing::AllOf(testing::Gt(0.1), testing::Lt(0.25)));
  for (const std::string change : {"platform.gpu.bf16_tflops=9000", "platform.gpu.max_power=250W",
                                   "training.software={gemm_efficiency: 0.5, memory_passes: 6}",
                                   "training.sequence_length=128", "model=mixtral-8x7b"})
    EXPECT_GT(reach_with({change}), 1.3 * usual) << change;
  const std::vector<std::string> sharded{
      "platform={nodes: 8, fabric: {nodes_per_leaf: 2, oversubscription: 1}}", "parallelism.sharding=zero3"};
  EXPECT_GT(reach_with({sharded[0], sharded[1], "platform.fabric.oversubscription=16"}),
            1.3 * reach_with(sharded));
}

TEST(StatedRange, FollowsValuesAndNotNames) {
  const Json named = run_of(small_job, {"platform.gpu=h200-sxm"});
  const Json rebuilt =
      run_of(small_job, {"platform.gpu={base: h100-sxm, memory: 143771MiB, memory_bandwidth: 4.8TB/s}"});
  EXPECT_EQ(named["accuracy"], rebuilt["accuracy"]);
  EXPECT_FALSE(named["accuracy"].contains("extrapolating"));
  const auto reasons = [](const std::vector<std::string>& changes) {
    return run_of(small_job, changes)["accuracy"]["extrapolating"].dump();
  };
  EXPECT_THAT(reasons({"platform.gpu.bf16_tflops=9000"}), HasSubstr("GPU"));
  EXPECT_THAT(reasons({"platform.gpu=b200", "training.precision=fp4"}), HasSubstr("FP4"));
}

TEST(Headroom, IsWhatTheReserveLeavesAndDecidesTheFit) {
  const Json memory = run_of(small_job)["memory"];
  EXPECT_GT(at(memory, "reserved_bytes"), at(memory, "peak_bytes"));
  EXPECT_EQ(at(memory, "reserved_bytes") + at(memory, "headroom_bytes"), 81559.0 * (1 << 20));
  for (const double spare : {-1e6, 1e6})
    EXPECT_EQ(run_of(small_job, {fmt::format("platform.gpu.memory={:.0f}B",
                                             at(memory, "reserved_bytes") + spare)})["memory"]["fits"],
              spare > 0);
}

TEST(Headroom, IsLeftByEveryLayoutThatASearchRecommends) {
  const SearchResult found = search_study(
      load_scenario(yaml(small_job, {"training.software=nanotron-2024", "platform.gpu.memory=40GB"})), {}, 5,
      {.jobs = 2});
  ASSERT_THAT(found.fastest, testing::SizeIs(5));
  for (const RunOutcome& run : found.fastest) EXPECT_GT(*run.memory.headroom, Bytes()) << run.name;
}

TEST(HostMemory, HoldsWhatIsOffloadedOrTheJobDoesNotFit) {
  const Sets offloaded{"training.offload=[optimizer]", "checkpoint.mode=sync"};
  const Json run = run_of(small_job, offloaded);
  EXPECT_THAT(at(run, "memory.host_bytes"), within(0.001, 16 * 8.03e9 / 4));
  EXPECT_THAT(at(run_of(small_job), "memory.host_bytes"), within(0.001, 14 * 8.03e9 / 4));
  EXPECT_EQ(run["memory"]["fits"], true);
  EXPECT_EQ(run_of(small_job, {offloaded[0], "platform.host_memory=30GB"})["memory"]["fits"], false);
}

TEST(GradientPrecision, IsNamedWhereItWasAssumedAndWarnedOfWhereItDecides) {
  const Json assumed = run_of(small_job);
  EXPECT_THAT(assumed["notes"].dump(), HasSubstr("BF16 gradients are assumed"));
  EXPECT_THAT(run_of(small_job, {"training.software.gradient_precision=bf16"})["notes"], testing::IsEmpty());
  const std::string tight =
      fmt::format("platform.gpu.memory={:.0f}B", at(assumed, "memory.reserved_bytes") + 4e9);
  EXPECT_THAT(run_of(small_job, {tight})["warnings"].dump(), HasSubstr("do not fit"));
}

}  // namespace

}  // namespace trainsim
