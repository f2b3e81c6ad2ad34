#include "sim/engine/worker.hpp"
#include "sim/step/step.hpp"
#include "tests/studies.hpp"

// The host, the streams, and the GPUs' own limits.

namespace trainsim {
namespace {

using Assignments = std::vector<std::string>;

StepResult simulated(const std::string& job, const Assignments& assignments) {
  const Deployment deployment = deployed(job, assignments);
  return engine::in_worker([&] { return simulate_step(deployment); });
}

const std::string one_gpu =
    "platform: {gpu: h200-sxm, nodes: 1, gpus_per_node: 1}\n"
    "model: {layers: 28, hidden: 1024, heads: 16, kv_heads: 8, head_dim: 128, ffn: 3072, vocab: 151936, "
    "qk_norm: true, tied_embeddings: true}\n"
    "training: {sequence_length: 512, global_batch: 4, software: transformers-2026}\n"
    "parallelism: {sharding: zero3}\nfailures: none\nsimulation: {replicas: 1}\n";

TEST(Streams, JoinedKernelsEndWhenTheSeparateOnesWould) {
  for_all(200, [] {
    Clocks separate{Seconds(any_between(0, 50)), Seconds(any_between(0, 50))};
    Clocks joined = separate;
    std::optional<Kernels> all;
    for (int count = any_between(1, 8); count > 0; --count) {
      const Seconds busy(any_between(0, 20));
      const Seconds launching(any_between(0, 20));
      separate.host += launching;
      separate.gpu = std::max(separate.gpu, separate.host) + busy;
      const Kernels one{busy, Seconds(), launching, launching + busy};
      all = all ? all->then(one) : one;
    }
    joined.run(*all, 1);
    RC_ASSERT(joined.gpu == separate.gpu && joined.host == separate.host);
  });
}

TEST(Host, SetsThePaceOfASmallModelWhateverItsTokens) {
  const Seconds step = simulated(one_gpu, {}).time;
  EXPECT_THAT(simulated(one_gpu, {"training.sequence_length=1024"}).time / step, within(0.03, 1));
  EXPECT_THAT(simulated(one_gpu, {"training.micro_batch=2"}).time / step, within(0.06, 0.5));
  EXPECT_LT(simulated(one_gpu, {"training.software.compiled=true"}).time / step, 0.7);
  const StepResult replayed = simulated(one_gpu, {"training.software.cuda_graphs=true"});
  EXPECT_NEAR(replayed.breakdown[StepPart::host].value(), 0, 1e-9);
  EXPECT_EQ(replayed.breakdown[StepPart::compute], simulated(one_gpu, {}).breakdown[StepPart::compute]);
}

TEST(Host, RunsAheadOfALargeModel) {
  const StepResult step = simulated(small_job, {"model=llama3-70b", "training.micro_batch=4"});
  EXPECT_LT(step.breakdown[StepPart::host] / step.time, 0.002);
}

TEST(Host, ALaunchBoundRunSaysSoAndDrawsLittlePower) {
  const Json bound = run_of(one_gpu);
  const Json busy = run_of(one_gpu, {"training.sequence_length=32768"});
  EXPECT_THAT(bound["warnings"].dump(), testing::AllOf(HasSubstr("launch-bound"), HasSubstr("compiled")));
  EXPECT_THAT(busy["warnings"].dump(), testing::Not(HasSubstr("launch-bound")));
  // Such steps drew 146 W and about 680 W.
  EXPECT_THAT(at(busy, "power.it_w") - at(bound, "power.it_w"), within(0.1, 535));
}

TEST(Host, WaitsLessTheMoreAGraphHolds) {
  Seconds before = forever;
  for (const std::string graphs : {"false", "[router]", "[attention, router]", "layers", "true"}) {
    const Seconds wait =
        simulated(small_job, {"model=qwen3-30b-a3b", "parallelism.expert=8", "training.sequence_length=1024",
                              "training.software.cuda_graphs=" + graphs})
            .breakdown[StepPart::host];
    EXPECT_LT(wait, before) << graphs;
    before = wait;
  }
}

TEST(Streams, ExpertOverlapNeedsASecondMicroBatch) {
  const auto gain = [](int batch) {
    const auto with = [&](const char* overlap) {
      return simulated(small_job,
                       {"model=qwen3-30b-a3b", "parallelism={tensor: 1, expert: 32}",
                        fmt::format("training={{global_batch: {}, software: {{expert_overlap: {}}}}}", batch,
                                    overlap)})
          .time;
    };
    return with("false") / with("true");
  };
  EXPECT_EQ(gain(32), 1);
  EXPECT_GT(gain(64), 1.03);
  EXPECT_GT(gain(256), gain(64));
}

TEST(Streams, PlainOneFOneBCannotOverlapItsSends) {
  const auto gain = [](const std::string& virtual_stages) {
    const auto with = [&](const std::string& overlap) {
      return simulated(small_job, {"platform.nic.per_node=1",
                                   "parallelism={pipeline: 4, virtual_stages: " + virtual_stages + "}",
                                   "training.software.pipeline_overlap=" + overlap})
          .time;
    };
    return with("false") / with("true");
  };
  EXPECT_EQ(gain("1"), 1);
  EXPECT_GT(gain("2"), 1.01);
}

TEST(Streams, KeysTravelOnlyAsFarAsTheWindowReaches) {
  const auto bytes = [](const std::string& window) {
    const StepResult step = simulated(small_job, {"model.sliding_window.tokens=" + window,
                                                  "training={sequence_length: 65536, global_batch: 4}",
                                                  "parallelism={tensor: 1, context: 8}"});
    return step.network.bytes_by_role[Role::context][Tier::nvlink];
  };
  EXPECT_THAT(bytes("65536") / bytes("1024"), within(1e-6, 7));
  EXPECT_THAT(bytes("10000") / bytes("1024"), within(1e-6, 2));
}

TEST(Gpus, AMeshGivesAPairOneLinkOfSeven) {
  const auto pair = [](const std::string& mesh) {
    return simulated(small_job, {"platform.gpu={base: mi300x, mesh: " + mesh + "}",
                                 "training={micro_batch: 4, software: {tensor_overlap: false}}"})
        .breakdown[StepPart::tensor];
  };
  EXPECT_THAT(pair("true") / pair("false"), within(0.08, 7));
}

TEST(Gpus, SlowUnderAPowerLimitButDoNotSpeedUpPastTheirRating) {
  const auto at_limit = [](const std::string& watts) {
    return simulated(small_job, {"platform.gpu.max_power=" + watts}).time;
  };
  EXPECT_GT(at_limit("300W"), 1.2 * at_limit("500W"));
  EXPECT_GT(at_limit("500W"), 1.08 * at_limit("700W"));
  EXPECT_EQ(at_limit("900W"), at_limit("700W"));
}

}  // namespace

}  // namespace trainsim
