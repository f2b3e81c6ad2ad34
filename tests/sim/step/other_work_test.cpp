#include "tests/studies.hpp"

namespace trainsim {
namespace {

const std::string learning =
    "platform: {gpu: h100-sxm, nodes: 2}\nmodel: llama3-8b\nparallelism: {tensor: 2}\nfailures: none\n"
    "training: {steps: 10, rl: {prompts: 32, samples: 8, prompt_tokens: 100, response_tokens: {mean: 900, "
    "max: 2000}}}\n"
    "simulation: {replicas: 1}\n";
const Sets split{"training.rl.generation.gpus=8", "training.rl.lag=1"};

TEST(Reinforcement, OnSharedGpusTheStagesFollowEachOther) {
  const Json run = run_of(learning);
  EXPECT_THAT(sum_of(run["step"]["rl_s"]), within(1e-6, at(run, "step.time_s")));
  EXPECT_THAT(sum_of(run["step"]["breakdown_s"]), within(1e-6, at(run, "step.time_s")));
  EXPECT_THAT(at(run, "run.tokens"), within(1e-9, 10 * 256 * 1000));
  // Training is three forward passes, and there are two more and generation.
  const double flops = 2 * 7.5e9 * 6 * 256 * 1000;
  EXPECT_THAT(at(run, "step.mfu"), within(0.05, flops / at(run, "step.time_s") / 16 / 989e12));
  EXPECT_EQ(at(run_of(learning, {"training.rl.passes=none"}), "step.rl_s.logprobs"), 0);
}

TEST(Reinforcement, WithALagAStepIsTheSlowerSideAndTheSending) {
  const Json ahead = run_of(learning, split);
  const double training = at(ahead, "step.rl_s.logprobs") + at(ahead, "step.rl_s.train");
  EXPECT_THAT(at(ahead, "step.time_s"), within(0.05, std::max(training, at(ahead, "step.rl_s.generate")) +
                                                         at(ahead, "step.rl_s.sync")));
  EXPECT_EQ(at(ahead, "gpus.working"), 16);
  EXPECT_EQ(at(ahead, "parallelism.data"), 4);
  const Json in_turn = run_of(learning, {split.front()});
  EXPECT_THAT(at(in_turn, "step.time_s"), within(1e-6, sum_of(in_turn["step"]["rl_s"])));
  EXPECT_THAT(at(in_turn, "step.rl_waits_s.trainer"), within(1e-6, at(in_turn, "step.rl_s.generate")));
}

TEST(Reinforcement, TheTrainersLayoutLeavesSeparateEnginesWhole) {
  const auto generating = [](const std::string& degree) {
    const Sets changes{"platform.nodes=8", "training.rl.generation={gpus: 24, tensor: 4}",
                       "parallelism={tensor: 1, data: 8, " + degree + ": 5}"};
    return at(run_of(learning, changes), "step.rl_s.generate");
  };
  EXPECT_THAT(generating("context"), within(1e-6, generating("pipeline")));
}

TEST(Reinforcement, TheWeightsCrossTheFabric) {
  const auto sending = [](const std::string& nic) {
    return at(run_of(learning, {split.front(), "platform.nic={per_node: 1, bandwidth: " + nic + "}"}),
              "step.rl_s.sync");
  };
  // 16 GB at 1.25 GB/s.
  EXPECT_THAT(sending("10Gbps") - sending("800Gbps"), testing::AllOf(testing::Gt(12.8), testing::Lt(22)));
}

TEST(Reinforcement, AGeneratorsFaultRestartsNothingElse) {
  Sets changes = split;
  changes.insert(changes.end(), {"failures={job_mtbf: 20h, spread: false}", "training.steps=40000",
                                 "simulation.replicas=40"});
  const Json run = run_of(learning, changes);
  EXPECT_THAT(at(run, "run.heals"), within(0.15, at(run, "run.faults.mean") / 2));
  EXPECT_THAT(at(run, "run.restarts.mean"), within(0.15, at(run, "run.faults.mean") / 2));
}

TEST(Reinforcement, TheSearchDoesAsWellAsAnyEvenSplit) {
  const Sets open{"parallelism=auto", "training.rl.lag=1", "platform.nodes=4"};
  const double found = at(run_of(learning, open), "step.time_s");
  for (const char* gpus : {"shared", "8", "16", "24"}) {
    Sets pinned = open;
    pinned.push_back(fmt::format("training.rl.generation.gpus={}", gpus));
    EXPECT_LE(found, 1.02 * at(run_of(learning, pinned), "step.time_s")) << gpus;
  }
}

TEST(Reinforcement, RefusesWhatCannotRun) {
  for (const auto& [change, words] :
       {std::pair{"training.global_batch=8", "follows from training.rl"},
        {"training.rl.mini_batch=100", "does not divide the 256 responses"},
        {"training.rl.mini_batch=4", "training.rl.mini_batch: 4 does not divide among 8"},
        {"training.rl.generation.gpus=16", "leaves none"},
        {"training.rl.generation.tensor=3", "does not divide the attention heads"},
        {"training.rl.response_tokens.mean=3000", "is more than max"},
        {"model=flux-1", "needs a language model"}})
    EXPECT_THAT(refusal([&, given = change] { scenario_of(learning, {given}); }), HasSubstr(words));
}

TEST(Diffusion, ShapesCountToThePublishedSizes) {
  for (const auto& [name, weights, flops] :
       {std::tuple{"stable-diffusion", 865e6, 3 * 0.80e12}, {"flux", 11.9e9, 20.3e12}}) {
    const Json run = run_shipped(fmt::format("mlperf/{}.yaml", name));
    EXPECT_THAT(at(run, "model.parameters"), within(0.01, weights));
    EXPECT_THAT(
        at(run, "step.tflops_per_gpu") * 1e12 * at(run, "gpus.working") / at(run, "step.samples_per_s"),
        within(0.01, flops));
  }
}

TEST(Diffusion, TheGpuThePrecisionAndLaunchesMatter) {
  const auto step = [](const char* name, const Sets& changes) {
    return at(run_shipped(fmt::format("mlperf/{}.yaml", name), changes), "step.time_s");
  };
  EXPECT_LT(step("stable-diffusion", {"platform.gpu=b200"}), 0.7 * step("stable-diffusion", {}));
  EXPECT_GT(step("flux", {"training.precision=bf16"}), 1.1 * step("flux", {}));
  EXPECT_GT(step("stable-diffusion", {"training.micro_batch=2", "training.software.lean_loop=false"}),
            2 * step("stable-diffusion", {"training.micro_batch=2"}));
}

TEST(Graph, TheH200sGainComesFromItsMemorySize) {
  const Json h100 = run_shipped("mlperf/r-gat.yaml");
  const Json h200 = run_shipped("mlperf/r-gat.yaml", {"platform.gpu=h200-sxm"});
  const Json cramped = run_shipped("mlperf/r-gat.yaml", {"platform.gpu={base: h200-sxm, memory: 80GB}"});
  EXPECT_THAT(at(h100, "model.parameters"), within(0.01, 25.015e6));
  EXPECT_EQ(h100["data"]["from"], "host");
  EXPECT_EQ(h200["data"]["from"], "gpu");
  EXPECT_NEAR(at(h100, "step.time_s") / at(h200, "step.time_s"), 1.47, 0.1);
  EXPECT_THAT(at(cramped, "step.time_s"), within(0.01, at(h100, "step.time_s")));
  EXPECT_THAT(h100["warnings"].dump(), HasSubstr("wait for their data"));
  EXPECT_EQ(h200["warnings"].size(), 0);
  EXPECT_EQ(run_shipped("mlperf/r-gat.yaml", {"training.data.from=gpu"})["memory"]["fits"], false);
}

TEST(Data, AStepTakesAtLeastItsBytesOverTheStoresBandwidth) {
  const Sets hungry{"training.data.bytes_per_sample=1GB", "platform.storage.read_bandwidth=2GB/s"};
  const Json run = run_of(small_job, hungry);
  EXPECT_THAT(at(run, "step.time_s"), within(1e-6, 64 / 2.0));
  Sets cured = hungry;
  for (const Json& remark : run["remarks"]) {
    for (const Json& cure : remark["cures"])
      cured.insert(cured.end(), cure["set"].begin(), cure["set"].end());
  }
  EXPECT_THAT(at(run_of(small_job, cured), "step.time_s"),
              within(1e-6, at(run_of(small_job), "step.time_s")));
}

TEST(Evaluation, IsAForwardPassOverItsSamples) {
  const Json run = run_of(small_job, {"training={steps: 1000, evaluation: {every: 10 steps, samples: 640}}"});
  EXPECT_NEAR(at(run, "run.breakdown_s.evaluation") / at(run, "run.breakdown_s.productive"), 1.0 / 3, 0.05);
}

TEST(Vision, AConfigsEncoderIsCountedAndRun) {
  const Scratch scratch;
  const std::string model =
      "model=" +
      scratch.write("config.json", R"({"model_type": "qwen3_vl", "text_config": {"hidden_size": 4096,
      "num_hidden_layers": 8, "num_attention_heads": 32, "num_key_value_heads": 8, "intermediate_size": 12288, "vocab_size": 151936},
      "vision_config": {"depth": 27, "hidden_size": 1152, "intermediate_size": 4304, "num_heads": 16, "patch_size": 16,
      "spatial_merge_size": 2, "deepstack_visual_indexes": [8, 16, 24]}})");
  const Json text = run_of(small_job, {model, "model.vision=null"});
  const Json images = run_of(small_job, {model, "training.image_tokens=2048"});
  const double layers = 27 * (4 * 1152.0 * 1152 + 2 * 1152.0 * 4304);
  const double projectors = 4 * (4608.0 * 4608 + 4608.0 * 4096);
  EXPECT_THAT(at(images, "model.parameters") - at(text, "model.parameters"),
              within(0.01, layers + projectors));
  EXPECT_GT(at(images, "step.time_s"), 1.25 * at(text, "step.time_s"));
  const auto reach = [](const Json& run) {
    return at(run, "accuracy.step_time_s.p95") / at(run, "step.time_s");
  };
  EXPECT_GT(reach(images), reach(text) + 0.05);
  EXPECT_THAT(run_of(small_job, {model})["warnings"].dump(), HasSubstr("image_tokens"));
}

}  // namespace
}  // namespace trainsim
