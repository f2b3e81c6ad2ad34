#include "sim/study/search/search.hpp"

#include "models/training/framework.hpp"
#include "sim/keys/tables.hpp"
#include "tests/studies.hpp"

// What a search chooses must really run, and what it promises must be true when it is tried.

namespace trainsim {
namespace {

SearchResult searched(const Sets& changes, int top = 3) {
  return search_study(loaded_of(small_job, changes), {}, top, {.jobs = 2});
}

TEST(Search, KeepsToTheProfilesFrameworkAndItsGradients) {
  for (const auto& [profile, framework] :
       {std::pair<std::string, Framework>{"megatron-2025", Framework::megatron},
        {"fsdp-2024", Framework::torchtitan}}) {
    const Sets changes{"parallelism=auto", "platform.gpu.memory=20GB", "training.software=" + profile};
    for (const RunOutcome& run : searched(changes, 8).fastest) {
      Job job = scenario_of(small_job, changes).main().job;
      job.adopt(run.choice);
      EXPECT_FALSE(find_obstacle(framework, job)) << run.name;
      EXPECT_EQ(job.layout.context_method == ContextMethod::all_gather, framework == Framework::torchtitan);
      EXPECT_EQ(job.training.software.gradient_precision, GradientPrecision::fp32);
      EXPECT_GE(*run.memory.headroom, 0.6 * gigabyte);
    }
  }
  EXPECT_EQ(
      searched({"parallelism=auto", "training.software.gradient_precision=bf16"}).fastest[0].choice.gradients,
      GradientPrecision::bf16);
}

TEST(Search, LeavesWhatIsPinnedToTheUser) {
  for (const std::string pinned :
       {"training.lora.rank=16", "parallelism.schedule=gpipe", "training.recompute=per-op",
        "parallelism={base: auto, pipeline: 2, sharding: zero2}"})
    EXPECT_EQ(run_of(small_job, {"parallelism=auto", pinned})["memory"]["fits"], true) << pinned;
}

TEST(Search, RecomputesTheFewestLayersThatFit) {
  const Sets tight{"platform={gpu: a100-40gb, nodes: 1}",
                   "training={sequence_length: 65536, global_batch: 8}", "parallelism=auto"};
  const RunOutcome best = searched(tight, 1).fastest[0];
  ASSERT_THAT(best.choice.recompute.layers, testing::AllOf(testing::Gt(1), testing::Lt(32)));
  Scenario fewer = scenario_of(small_job, tight);
  LayoutChoice choice = best.choice;
  --choice.recompute.layers;
  fewer.main().settle(choice);
  EXPECT_LT(*run_study({fewer, {}, {}, loaded_of(small_job).evidence}, {}).memory.headroom,
            0.03 * best.memory.capacity);
}

TEST(Search, TakesALayoutThatOnlyJustFitsOverNone) {
  const Sets alone{"platform={nodes: 1, gpus_per_node: 1}", "model={base: llama3-8b, layers: 2}",
                   "training={micro_batch: 1, recompute: none}", "training.software.gradient_precision=fp32",
                   "parallelism={base: auto, tensor: 1}"};
  Sets tight = alone;
  tight.push_back(fmt::format("platform.gpu.memory={:.0f}B",
                              1.01 * at(run_of(small_job, alone), "memory.reserved_bytes")));
  EXPECT_EQ(searched(tight).fastest[0].memory.fits, true);
}

TEST(Search, ShowsTheWrittenLayoutAndSwitchesThatGainWhatTheySay) {
  const Sets slow{"parallelism={tensor: 8, pipeline: 2}", "training.software={data_overlap: false}"};
  const SearchResult found = searched(slow);
  EXPECT_DOUBLE_EQ(found.written->step.time.value(), at(run_of(small_job, slow), "step.time_s"));
  EXPECT_LT(found.fastest[0].step.time, found.written->step.time);
  ASSERT_FALSE(found.switches.empty());
  EXPECT_EQ(found.switches[0].change.key, "training.software.data_overlap");
  for (const SwitchGain& gain : found.switches) {
    const Tree chosen = with_changes(yaml(small_job, slow), changes_for(found.fastest[0].choice));
    EXPECT_EQ(run_study(load_scenario(with_changes(chosen, {gain.change})), {}).step.time, gain.step);
  }
  EXPECT_TRUE(printed(searched({"parallelism=auto"}, 1))["written"].is_null());
}

TEST(Search, SpreadsExpertsAsPublishedRecipesDo) {
  const Json run =
      run_of(small_job, {"platform={gpu: b200, nodes: 8}", "model=qwen3-235b-a22b", "parallelism=auto",
                         "training={global_batch: 1024, precision: fp8, expert_routing: balanced}"});
  EXPECT_THAT(run["layout"].dump(), HasSubstr("EP8"));
}

}  // namespace
}  // namespace trainsim
