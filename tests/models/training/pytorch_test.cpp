#include "models/training/memory.hpp"
#include "models/training/optimizer.hpp"
#include "tests/support.hpp"

// PyTorch's own ways, and the other choices that change what a GPU holds and sends.

namespace trainsim {
namespace {

Deployment sharded(Sets changes) {
  changes.insert(changes.begin(),
                 {"training.software=fsdp-2024", "parallelism={tensor: 1, sharding: zero3}"});
  return deployed(small_job, changes);
}
Block layer_of(const Deployment& deployment) { return deployment.blocks().kinds[1]; }
MemoryUse use_of(const Deployment& deployment) { return fullest_gpu(deployment.job, deployment.blocks()); }

TEST(PerOp, KeepsAttentionAndEverySecondMatrix) {
  const Block layer = layer_of(sharded({"training.recompute=per-op"}));
  // The input, two thirds of q, k and v, attention's output, w1's and w2's.
  EXPECT_DOUBLE_EQ(layer.saved.value(), 2.0 * 4096 * (4096 + 4096 + 4096 + 14336 + 4096));
  const Seconds plain = layer_of(sharded({})).busy;
  const double share_of_full =
      (layer.busy - plain) / (layer_of(sharded({"training.recompute=full"})).busy - plain);
  EXPECT_THAT(share_of_full, testing::AllOf(testing::Gt(0.3), testing::Lt(0.5)));
}

TEST(PerOp, FitsTheQwenJobThatRanOnEightH200s) {
  const Deployment job =
      sharded({"platform={gpu: h200-sxm, nodes: 1}", "model=qwen3-30b-a3b", "parallelism.expert=8",
               "training={sequence_length: 8192, global_batch: 48, micro_batch: 6, recompute: per-op}"});
  EXPECT_THAT(use_of(job).reserved().value(), within(0.2, 115.4 * (1 << 30)));
}

TEST(WhollyBf16, TakesEightBytesAParameter) {
  const Deployment narrow = sharded(
      {"training.software={fp32_shards: false, gradient_precision: fp32}", "training.sequence_length=128"});
  const MemoryUse use = use_of(narrow);
  EXPECT_THAT((use.weights + use.gradients + use.optimizer).value(),
              within(0.001, 8 * narrow.job.parameters().total / 32));
  EXPECT_EQ(checkpoint_bytes_per_parameter(narrow.job.training), Bytes(6));
}

TEST(FusedNorm, AndCudnnMakeEagerPyTorchFaster) {
  EXPECT_LT(layer_of(sharded({"training.software.compiled=false"})).busy,
            layer_of(sharded({"training.software={compiled: false, fused_norm: false}"})).busy);
  for (const auto& [gpu, kernel] :
       {std::pair<std::string, std::string>{"b200", "native"}, {"h100-sxm", "portable"}})
    EXPECT_EQ(
        layer_of(sharded({"platform.gpu=" + gpu})).busy,
        layer_of(sharded({"platform.gpu=" + gpu, "training.software.attention_kernel=" + kernel})).busy);
}

TEST(Zero2, WidensItsGradientsForTheUpdate) {
  const Deployment job =
      deployed(small_job, {"parallelism={tensor: 1, data: 4, sharding: zero2}",
                           "training={sequence_length: 128, recompute: full}",
                           "training.software={base: transformers-2026, gradient_precision: bf16}"});
  EXPECT_THAT(use_of(job).buffers.value(), within(0.001, 4 * job.job.parameters().total / 4));
}

TEST(Offload, TakesSixteenBytesAParameterOfTheHost) {
  const Deployment job = sharded({"training.offload=[optimizer]"});
  EXPECT_THAT(use_of(job).host.value(), within(0.001, 16 * job.job.parameters().total / 32));
  EXPECT_EQ(use_of(sharded({})).host, Bytes());
}

TEST(StageLayers, AreWhatEachStageHolds) {
  const Deployment job = deployed(small_job, {"parallelism={pipeline: 4, stage_layers: [7, 8, 8, 9]}"});
  std::vector<int> layers;
  for (const Stage& stage : describe_stages(job.job, job.blocks())) layers.push_back(stage.blocks[1]);
  EXPECT_THAT(layers, testing::ElementsAre(7, 8, 8, 9));
  for (const auto& [split, why] : {std::pair<std::string, std::string>{"[16, 16]", "lists 2 chunks"},
                                   {"[8, 8, 8, 9]", "adds up to 33"},
                                   {"[16, 0, 8, 8]", "empty"}})
    EXPECT_THAT(refusal([&, &given = split] {
                  deployed(small_job, {"parallelism.pipeline=4", "parallelism.stage_layers=" + given});
                }),
                HasSubstr(why));
}

TEST(ExpertGroups, SendATokenToFewerNodes) {
  const auto dispatched = [](const std::string& top_groups) {
    const Deployment job =
        deployed(small_job, {"platform.nodes=8", "model=deepseek-v3", "training.expert_routing=balanced",
                             "parallelism={tensor: 1, expert: 64}", "model.moe.top_groups=" + top_groups});
    const std::vector<Transfer> transfers = job.blocks().transfers;
    return std::ranges::find(transfers, Role::expert, &Transfer::role)->collective.size /
           Bytes(2.0 * 4096 * 7168);
  };
  // Eight draws among eight nodes, among four, and from one.
  EXPECT_NEAR(dispatched("8"), 8 * (1 - std::pow(7.0 / 8, 8)), 1e-9);
  EXPECT_NEAR(dispatched("4"), 4 * (1 - std::pow(3.0 / 4, 8)), 1e-9);
  EXPECT_NEAR(dispatched("1"), 1, 1e-9);
  for (const std::string impossible : {"{groups: 5}", "{top_groups: 9}", "{groups: 128, top_groups: 2}"})
    EXPECT_THAT(refusal([&] {
                  deployed(small_job, {"model=deepseek-v3", "model.moe=" + impossible});
                }),
                HasSubstr("groups"));
}

}  // namespace
}  // namespace trainsim
