#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "models/hardware/kernels.hpp"
#include "models/training/rank_groups.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

Model model_named(const std::string& name) { return deployed(small_job, {"model=" + name}).job.model(); }

TEST(Model, HasThePublishedParameterCounts) {
  EXPECT_EQ(total_parameters(model_named("llama3-8b")), 8'030'261'248);
  EXPECT_EQ(total_parameters(model_named("llama3-70b")), 70'553'706'496);
  EXPECT_EQ(total_parameters(model_named("llama3-405b")), 405'853'388'800);
  EXPECT_EQ(total_parameters(model_named("llama2-70b")), 68'976'648'192);
  EXPECT_EQ(total_parameters(model_named("mixtral-8x7b")), 46'702'792'704);
  EXPECT_EQ(total_parameters(model_named("qwen3-235b-a22b")), 235'093'634'560);
  EXPECT_THAT(total_parameters(model_named("gpt3-175b")), within(0.001, 174.6e9));
  EXPECT_THAT(total_parameters(model_named("deepseek-v3")), within(0.001, 671e9));
  EXPECT_THAT(active_parameters(model_named("deepseek-v3")), within(0.02, 37e9));
}

TEST(Model, CountsCausalAttentionAtHalf) {
  const TokenFlops flops = flops_per_token(model_named("llama3-8b"), 8192, 0);
  EXPECT_EQ(flops.full_attention.value(), 12.0 * 32 * 4096 * 8192);
  EXPECT_EQ(flops.causal_attention * 2, flops.full_attention);
  EXPECT_THAT(flops_per_token(model_named("llama3-8b"), 8192, 16).matrices / flops.matrices,
              within(0.01, 2.0 / 3));
}

TEST(Kernels, NeverBeatThePeakOrTheMemory) {
  const Gpu gpu = platform_of("{gpu: h100-sxm, nodes: 1}").gpu;
  for_all(200, [&] {
    const Gemm gemm{1.0 * any_between(1, 20000), 1.0 * any_between(1, 20000), 1.0 * any_between(1, 20000)};
    RC_ASSERT(gemm_time(gpu, gemm).value() >
              (Flops(2 * gemm.m * gemm.n * gemm.k * gemm.batch) / gpu.bf16_flops).value());
    RC_ASSERT(gemm_time(gpu, gemm).value() > (Bytes(2 * gemm.n * gemm.k) / gpu.memory_bandwidth).value());
  });
}

TEST(Layers, GoFewestToTheEnds) {
  EXPECT_THAT(split_layers(126, 128), testing::AllOf(testing::Contains(0).Times(2), testing::SizeIs(128)));
  EXPECT_THAT(split_layers(30, 4), testing::ElementsAre(7, 8, 8, 7));
  EXPECT_THAT(split_layers(32, 4), testing::Each(8));
  EXPECT_THAT(split_layers(13, 5), testing::ElementsAre(2, 3, 3, 3, 2));
  EXPECT_THAT(split_layers(14, 4, 1), testing::ElementsAre(4, 4, 4, 2));
}

/// Plays a schedule with no clock. Returns how many passes ran before it ended or stuck.
std::size_t replay(const Schedule& schedule, const PipelineShape& shape, std::vector<int>& most_in_flight) {
  std::set<std::tuple<bool, int, int>> done;
  std::vector<std::size_t> next(shape.stages);
  std::vector<int> in_flight(shape.stages);
  for (bool moved = true; std::exchange(moved, false);) {
    for (int stage = 0; stage < shape.stages; ++stage) {
      for (const std::vector<Slot> slots = schedule.slots(shape, stage); next[stage] < slots.size();
           ++next[stage], moved = true) {
        const auto [pass, chunk, micro_batch] = slots[next[stage]];
        const bool forward = pass == Pass::forward;
        const bool has_input =
            forward ? chunk == 0 || done.contains({true, chunk - 1, micro_batch})
                    : done.contains({true, chunk, micro_batch}) &&
                          (chunk == shape.chunks() - 1 || done.contains({false, chunk + 1, micro_batch}));
        if (!has_input || schedule.stage_of(shape, chunk, micro_batch) != stage) break;
        done.emplace(forward, chunk, micro_batch);
        in_flight[stage] += forward ? 1 : pass == Pass::input_gradient ? 0 : -1;
        most_in_flight[stage] = std::max(most_in_flight[stage], in_flight[stage]);
      }
    }
  }
  return std::ranges::count(in_flight, 0) == shape.stages ? done.size() : 0;
}

TEST(Schedules, RunEveryPassWithoutDeadlockInsideTheirStatedMemory) {
  for_all(120, [] {
    const Schedule& schedule = schedules()[any_between(0, static_cast<int>(schedules().size()) - 1)];
    PipelineShape shape{any_between(2, 6), any_between(1, 3), any_between(1, 17)};
    if (!schedule.unmet_need(shape).empty())
      shape = {shape.stages / 2 * 2, 1, 2 * (shape.stages + shape.micro_batches / 4)};
    std::vector<int> most_in_flight(shape.stages);
    RC_ASSERT(replay(schedule, shape, most_in_flight) ==
              static_cast<std::size_t>(2 * shape.chunks() * shape.micro_batches));
    for (int stage = 0; stage < shape.stages; ++stage)
      RC_ASSERT(most_in_flight[stage] == schedule.in_flight(shape, stage));
  });
}

TEST(RankGroups, FollowTheOrder) {
  const Layout layout =
      deployed(small_job, {"parallelism={tensor: 2, pipeline: 4, data: 4, order: tp-cp-pp-dp}"}).job.layout;
  EXPECT_THAT(stage_groups(layout, Role::tensor, 1)[0], testing::ElementsAre(2, 3));
  EXPECT_THAT(stage_groups(layout, Role::shard, 1)[0], testing::ElementsAre(2, 10, 18, 26));
  EXPECT_THAT(stage_pairs(layout, 1, 2)[0], testing::ElementsAre(2, 4));
}

}  // namespace
}  // namespace trainsim
