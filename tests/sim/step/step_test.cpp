#include "sim/step/step.hpp"

#include <fmt/format.h>

#include "models/training/step_bound.hpp"
#include "sim/engine/worker.hpp"
#include "sim/step/shortcuts.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

StepResult step_of(const Deployment& deployment) {
  return engine::in_worker([&] { return simulate_step(deployment); });
}
StepResult step_with(const std::vector<std::string>& assignments) {
  return step_of(deployed(small_job, assignments));
}

/// Equal stages on a network that costs next to nothing.
double bubble_over_compute(const std::string& layout, int micro_batches) {
  const StepResult step = step_with({"platform={gpu: {base: h100-sxm, nvlink_bandwidth: 1PB/s}, nodes: 1}",
                                     "model={base: llama3-70b, layers: 48, vocab: 1}",
                                     "parallelism={tensor: 1, pipeline: 4, data: 1, " + layout + "}",
                                     fmt::format("training.global_batch={}", micro_batches)});
  return step.breakdown[StepPart::bubble] / step.breakdown[StepPart::compute];
}

TEST(Step, TheBubbleMatchesItsClosedForms) {
  EXPECT_THAT(bubble_over_compute("schedule: 1f1b", 8), within(0.01, 3.0 / 8));
  EXPECT_THAT(bubble_over_compute("schedule: gpipe", 16), within(0.01, 3.0 / 16));
  EXPECT_THAT(bubble_over_compute("virtual_stages: 3", 8), within(0.02, 3.0 / 8 / 3));
  // With equal thirds, ZB-H1 leaves a third of 1F1B's bubble; attention has no weight gradient, so a little
  // more.
  EXPECT_THAT(bubble_over_compute("schedule: zero-bubble", 8) / (3.0 / 8),
              testing::AllOf(testing::Gt(1.0 / 3), testing::Lt(0.5)));
  EXPECT_LT(bubble_over_compute("schedule: dualpipe", 8), 3.0 / 8 / 2);
}

TEST(Step, SendsTheGradientsThatARingShould) {
  const StepResult step = step_with({"platform.nodes=4", "parallelism={tensor: 8, sharding: zero1}"});
  // 32 GPUs each scatter and gather three quarters of an eighth of the BF16 weights.
  EXPECT_THAT(step.network.tiers[Tier::nic].bytes.value(),
              within(0.002, 32 * 2 * 0.75 * 2 * 8'030'261'248.0 / 8));
  EXPECT_EQ(step.network.bytes_by_role[Role::tensor][Tier::nic], Bytes());
}

TEST(Step, TensorParallelismWiderThanTheDomainPaysTheNicsSpeed) {
  const auto tensor_time = [](const std::string& nic) {
    return step_with({"platform={nodes: 4, gpus_per_node: 2, nic: {bandwidth: " + nic + "}}",
                      "parallelism.tensor=8", "training.software.tensor_overlap=false"})
        .breakdown[StepPart::tensor];
  };
  EXPECT_THAT(tensor_time("10Gbps") / tensor_time("20Gbps"), within(0.02, 2));
}

TEST(Step, EverySwitchMovesItTheRightWay) {
  const Sets experts{"model=qwen3-30b-a3b", "parallelism={tensor: 1, expert: 16}"};
  const Sets scattered{"platform={nodes: 16, fabric: {nodes_per_leaf: 2}}",
                       "parallelism={tensor: 8, sharding: zero3, placement: random}"};
  for (const auto& [base, slower] : std::vector<std::pair<Sets, std::string>>{
           {{}, "training.recompute=selective"},
           {{"training.recompute=selective"}, "training.recompute=full"},
           {{"training.precision=fp8"}, "training.precision=bf16"},
           {{"training.lora.rank=16"}, "training.lora=null"},
           {{"platform.gpu=h200-sxm"}, "platform.gpu=h100-sxm"},
           {{}, "training.software.tensor_overlap=false"},
           {{}, "training.software.data_overlap=false"},
           {{}, "training.software.gradient_precision=fp32"},
           {{}, "training.software.sequence_parallel=false"},
           {{"training.software.cuda_graphs=true"}, "training.software.cuda_graphs=false"},
           {{"model.sliding_window.tokens=256"}, "model.sliding_window=null"},
           {{"training={precision: fp8, software: {fp8_attention: true}}"},
            "training.software.fp8_attention=false"},
           {{"platform.nic.per_node=1", "parallelism={sharding: zero3, shard_group: 4}"},
            "parallelism.shard_group=null"},
           {{"parallelism={context: 8, context_method: all-gather}"}, "platform.nic.per_node=1"},
           {experts, "training.expert_imbalance=1.5"},
           {experts, "platform.nic.per_node=2"},
           {experts, "training.software.dispatcher=all-to-all"},
           {experts, "training.software.expert_gemm=separate"},
           {experts, "training.software.fused_permute=false"},
           {experts, "training.software.routing_overhead=5ms"},
           {experts, "training.software.routing_passes=8"},
           {{experts[0], experts[1], "training.expert_routing=balanced"}, "training.expert_routing=learned"},
           {{experts[0], experts[1], "training.expert_routing=padded"}, "training.expert_routing=balanced"},
           {{"platform.gpu=b200", "training={precision: fp4, micro_batch: 4}"}, "training.precision=fp8"},
           {{"training.precision=fp8"}, "training.software.fp8_recipe=blockwise"},
           {{}, "training.software.overlap_share=0.1"},
           {{}, "training.software.fused_kernels=false"},
           {{}, "training.optimizer=muon"},
           {{}, "training.offload=[optimizer]"},
           {{}, "training.offload=[weights]"},
           {{}, "training.offload=[activations]"},
           {{}, "model.prediction_layers=1"},
           {{experts[0], experts[1], "training.software.expert_overlap=true"},
            "training.software.expert_overlap=false"},
           {scattered, "platform.fabric.oversubscription=4"},
           {scattered, "platform.fabric.routing=ecmp"},
           {scattered, "platform.fabric.efficiency=50%"}}) {
    Sets changed = base;
    changed.push_back(slower);
    EXPECT_GT(step_with(changed).time.value(), step_with(base).time.value()) << slower;
  }
}

/// Up to 256 GPUs, dense or with experts.
Deployment any_job(const std::string& placement) {
  const int nodes = any_among({4, 8, 16, 32});
  const int tensor = any_among({1, 2, 4, 8});
  const int pipeline = any_among({1, 2, 4});
  const int context = nodes * 8 >= 4 * tensor * pipeline ? any_among({1, 1, 2}) : 1;
  const bool has_experts = any_between(0, 3) == 0;
  const std::string layout = fmt::format(
      "parallelism={{tensor: {}, context: {}, pipeline: {}, virtual_stages: {}, expert: {}, sharding: {}, "
      "order: {}, placement: {}}}",
      tensor, context, pipeline, pipeline > 1 ? any_between(1, 2) : 1, has_experts ? 8 : 1,
      any_word({"none", "zero1", "zero2", "zero3"}), any_word({"tp-cp-dp-pp", "tp-cp-pp-dp"}), placement);
  return deployed(
      small_job,
      {"platform=" + any_blueprint(nodes), layout,
       has_experts ? "model={base: mixtral-8x7b, layers: 8}" : "model={base: llama3-70b, layers: 8}",
       fmt::format("training={{software: {}, recompute: {}}}",
                   any_word({"megatron-2025", "megatron-2025", "megatron-2026", "transformers-2026"}),
                   any_word({"none", "[norm, mlp, experts]", "{layers: 3}"})),
       fmt::format("training.global_batch={}", 4 * nodes * 8 / (tensor * context * pipeline))});
}

// These jobs are typical. tools/bench/compare_folding.cpp surveys the tail.
TEST(Step, AsItIsRunAgreesWithEveryGpuAnActor) {
  for_all(50, [] {
    Deployment deployment = any_job(any_word({"packed", "random"}));
    const bool is_regular = deployment.job.layout.placement == Placement::packed &&
                            deployment.platform->network.routing == Routing::adaptive;
    const Seconds checked = checked_step(deployment, step_of(deployment)).time;
    deployment.fold = false;
    RC_ASSERT(std::abs(checked / step_of(deployment).time - 1) < (is_regular ? 0.005 : 0.02));
  });
}

TEST(Step, FoldedSendsThatCollideStillSlowTheRingsBesideThem) {
  Deployment deployment = deployed(
      small_job, {"platform={nodes: 32, nic: {per_node: 1}, fabric: {routing: ecmp, nodes_per_leaf: 2, "
                  "oversubscription: 4, gpus_per_pod: 128, pod_oversubscription: 3}}",
                  "model={base: llama3-70b, layers: 16}", "training={global_batch: 512, software: meta-2024}",
                  "parallelism={tensor: 1, pipeline: 4, sharding: zero3, placement: random}"});
  const Seconds folded = step_of(deployment).time;
  deployment.fold = false;
  EXPECT_THAT(folded.value(), within(0.04, step_of(deployment).time.value()));
}

TEST(Step, ACongestedRunTakesTheLongWayByItself) {
  const Sets congested{
      "platform={nodes: 32, nic: {per_node: 4}, fabric: {topology: top-of-rack, routing: ecmp, "
      "nodes_per_leaf: 8, gpus_per_pod: 64, pod_oversubscription: 3}}",
      "model.layers=16", "training.global_batch=128",
      "parallelism={tensor: 1, context: 2, pipeline: 4, virtual_stages: 2, sharding: none}"};
  Deployment deployment = deployed(small_job, congested);
  const Seconds folded = step_of(deployment).time;
  deployment.fold = false;
  const Seconds unfolded = step_of(deployment).time;
  EXPECT_GT(folded, 1.02 * unfolded);
  const Json run = run_of(small_job, congested);
  EXPECT_DOUBLE_EQ(at(run, "step.time_s"), unfolded.value());
  EXPECT_THAT(run["warnings"].dump(), testing::Not(HasSubstr("fold")));
}

TEST(Step, WhatCannotBeCheckedWidensTheRange) {
  const LoadedScenario loaded = loaded_of(small_job);
  const auto longest = [&](double folded) {
    return known_error(loaded.scenario.deploy(), {.step = Seconds(1), .congested = 0.5, .folded = folded},
                       loaded.evidence)
        .longest;
  };
  EXPECT_GT(longest(0.5), longest(0));
}

TEST(Step, ANonBlockingAdaptiveSpineIsNeverCalledOverloaded) {
  const Json run =
      run_shipped("topology/experts.yaml", {"parallelism.placement=random", "simulation.replicas=1"});
  EXPECT_LT(at(run, "network.tiers.spine.demand"), 1.01);
}

TEST(Step, IsNeverFasterThanItsBoundNorThanItsLinks) {
  for_all(60, [] {
    const Deployment deployment = any_job(any_word({"packed", "random"}));
    const Job& job = deployment.job;
    const Platform& platform = *deployment.platform;
    const int domain = platform.fabric.largest_domain();
    const StepBound bound =
        bound_step(job, job.blocks(platform.gpu, domain),
                   describe_interconnect(platform.gpu, platform.network, platform.fabric), domain);
    const StepResult step = step_of(deployment);
    RC_ASSERT(bound.time / step.time < 1.005);
    for (const TierLoad& tier : step.network.tiers.values) RC_ASSERT(tier.mean_load <= 1.0);
    for (const Seconds part : step.breakdown.values) RC_ASSERT(part.value() >= 0.0);
    // The ledgers are kept apart from the clock, and must account for all of its time.

    RC_ASSERT(std::abs(step.played() / step.optimizer_starts - 1) < 1e-6);
  });
}

TEST(Step, IsNeverFasterThanItsRehearsalUnderAnySchedule) {
  for (const Schedule& schedule : schedules()) {
    double closest = 0;
    for_all(25, [&] {
      Deployment deployment = any_job(any_word({"packed", "random"}));
      Job& job = deployment.job;
      job.layout.schedule = ScheduleName(&schedule);
      if (find_layout_problem(job)) job.layout.virtual_stages = 1;
      if (find_layout_problem(job)) return;
      const Platform& platform = *deployment.platform;
      const int domain = platform.fabric.largest_domain();
      const Blocks blocks = job.blocks(platform.gpu, domain);
      const Interconnect interconnect =
          describe_interconnect(platform.gpu, platform.network, platform.fabric);
      const StepResult step = step_of(deployment);
      const StepBound bound = bound_step(job, blocks, interconnect, domain);
      const Seconds informed =
          rehearse_step(job, blocks, interconnect, domain, step.calls) + bound.after_passes;
      RC_ASSERT(bound.time / step.time < 1.005);
      RC_ASSERT((rehearse_step(job, blocks, interconnect, domain) + bound.after_passes) / step.time < 1.005);
      RC_ASSERT(informed / step.time < 1.001);
      closest = std::max(closest, informed / step.time);
    });
    EXPECT_GT(closest, 0.97) << schedule.name;
  }
}

TEST(Step, ASampleOfThePodsStandsForAll) {
  for (const std::string fabric : {"topology: top-of-rack, nodes_per_leaf: 2", "nodes_per_leaf: 4"}) {
    for (const std::string order : {"tp-cp-pp-dp", "tp-cp-dp-pp"}) {
      const Deployment deployment =
          deployed("{model: llama3-70b, training: {sequence_length: 4096, global_batch: 2048}}",
                   {"platform={gpu: h100-sxm, nodes: 1024, fabric: {routing: ecmp, gpus_per_pod: 128, "
                    "pod_oversubscription: 4, " +
                        fabric + "}}",
                    "parallelism={tensor: 8, pipeline: 4, order: " + order + "}"});
      const StepResult whole = step_of(deployment);
      const StepResult sampled =
          engine::in_worker([&] { return simulate_step(deployment, {.most_gpus_routed = 8000}); });
      // It can miss the worst collision, which on so thin a core sets the pace. The check notices that.
      EXPECT_THAT(checked_step(deployment, sampled).time.value(), within(0.01, whole.time.value()))
          << fabric << order;
      for (const Tier tier : {Tier::nvlink, Tier::nic, Tier::spine, Tier::core})
        EXPECT_NEAR(sampled.network.tiers[tier].bytes / whole.network.tiers[tier].bytes, 1, 1e-6);
    }
  }
}

TEST(Step, AMeasuredWorkloadTakesItsMeasuredTimeOnOneGpu) {
  const Json result = run_of(
      "platform: {gpu: h100-sxm, nodes: 1, gpus_per_node: 1}\nmodel: {parameters: 1M, time_per_sample: "
      "5ms}\ntraining: {global_batch: 100}");
  EXPECT_THAT(at(result, "step.time_s"), within(0.001, 0.5));
  EXPECT_TRUE(result["step"]["mfu"].is_null());
}

}  // namespace
}  // namespace trainsim
