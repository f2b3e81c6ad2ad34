#include "models/training/memory.hpp"

#include "tests/support.hpp"

namespace trainsim {
namespace {

constexpr double llama_8b = 8'030'261'248;

MemoryUse memory_with(const std::vector<std::string>& assignments) {
  const Deployment deployment = deployed(small_job, assignments);
  return memory_by_stage(deployment.job, deployment.job.blocks(deployment.platform->gpu, 8)).front();
}

double state_with(std::vector<std::string> assignments) {
  assignments.emplace_back("parallelism.tensor=1");
  const MemoryUse use = memory_with(assignments);
  return (use.weights + use.gradients + use.optimizer).value() / llama_8b;
}

TEST(Memory, HoldsThePublishedBytesForEachParameter) {
  EXPECT_THAT(state_with({"parallelism.sharding=none"}), within(0.001, 16));
  EXPECT_THAT(state_with({}), within(0.001, 4 + 12.0 / 32));
  EXPECT_THAT(state_with({"training.precision=fp16"}), within(0.001, 4 + 16.0 / 32));
  EXPECT_THAT(state_with({"training.software.gradient_precision=fp32"}), within(0.001, 6 + 12.0 / 32));
  EXPECT_THAT(state_with({"training.optimizer=adam-bf16"}), within(0.001, 4 + 8.0 / 32));
  EXPECT_THAT(state_with({"training.optimizer=muon"}),
              within(0.001, 4 + (8 + 4 * 2 * 128256 * 4096.0 / llama_8b) / 32));
  EXPECT_THAT(state_with({"training.offload=[optimizer]"}), within(0.001, 4));
  EXPECT_LT(state_with({"parallelism.sharding=zero2"}), 2.6);
  EXPECT_THAT(state_with({"parallelism.sharding=zero3"}), within(0.001, 16.0 / 32));
  EXPECT_THAT(state_with({"parallelism.sharding=zero3", "training.software=transformers-2026"}),
              within(0.001, 16.0 / 32));
}

TEST(Memory, MatchesKorthikantiForUnfusedAttention) {
  // arXiv 2205.05198: sbh (34 + 5as/h) / t bytes a layer, with sequence parallelism.
  const auto layer = [](const std::string& recompute) {
    const Deployment deployment =
        deployed(small_job, {"model=gpt3-175b", "training={sequence_length: 2048, software: megatron-2022}",
                             "parallelism.tensor=8", "training.recompute=" + recompute});
    return deployment.job.blocks(deployment.platform->gpu, 8).kinds[1].saved.value() / (2048.0 * 12288 / 8);
  };
  EXPECT_THAT(layer("none"), within(0.02, 34 + 5.0 * 96 * 2048 / 12288));
  EXPECT_THAT(layer("selective"), within(0.02, 34));
  EXPECT_THAT(layer("full"), within(0.02, 2));
}

TEST(Memory, DropsWhatEachModuleYields) {
  const auto dropped = [](const std::string& recompute) {
    // In 16-bit elements for each token and layer, on one of two tensor-parallel ranks.
    return (memory_with({}).activations - memory_with({"training.recompute=" + recompute}).activations)
               .value() /
           4096 / 32;
  };
  EXPECT_EQ(dropped("selective"), 0);
  EXPECT_EQ(dropped("[norm]"), 2 * 4096);
  EXPECT_EQ(dropped("[activation]"), 14336);
  EXPECT_EQ(dropped("[norm, activation]"), 2 * 4096 + 14336);
  EXPECT_EQ(dropped("[mlp]"), 3 * 14336);
  EXPECT_EQ(dropped("{layers: 8}"), dropped("full") / 4);
  EXPECT_EQ(dropped("{layers: 25%}"), dropped("full") / 4);
  EXPECT_THAT(refusal([&] { dropped("{layers: 33}"); }), HasSubstr("only 32 layers"));
}

TEST(Memory, RecomputedLayersAreSpreadOverTheStages) {
  for_all(100, [] {
    const int depth = any_between(1, 130);
    const Recompute recompute{.layers = any_between(0, depth)};
    for (int index = 0, covered = 0; index < depth; ++index) {
      covered += recompute.covers_layer(index, depth) ? 1 : 0;
      RC_ASSERT(std::abs(covered - (index + 1.0) * recompute.layers / depth) < 1);
    }
  });
}

TEST(Memory, HoldsTheLogitsAsTheStackDoes) {
  const auto logits = [](const std::string& change) {
    return (memory_with({change}).activations - memory_with({}).activations).value() / (4096.0 * 128256 / 2);
  };
  EXPECT_THAT(logits("training.software.logit_bytes=12"), within(0.001, 8));
  EXPECT_THAT(logits("training.software.split_logits=false"), within(0.001, 4));
}

TEST(Memory, FallsWithEachOffload) {
  for (const std::string sharding : {"zero1", "zero3"}) {
    for (const std::string what : {"optimizer", "weights", "activations"})
      EXPECT_LT(memory_with({"parallelism.sharding=" + sharding, "training.offload=" + what}).tensors(),
                memory_with({"parallelism.sharding=" + sharding}).tensors())
          << what;
  }
}

}  // namespace

}  // namespace trainsim
