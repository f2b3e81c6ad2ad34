#include <tuple>

#include "sim/formats/yaml/reuse.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

std::string refusal_of(const std::string& text, const std::vector<std::string>& assignments = {}) {
  return refusal([&] { scenario_of(text, assignments); });
}

TEST(Scenario, ErrorsNameThePlaceAndTheCure) {
  EXPECT_EQ(refusal_of(small_job + "recovery:\n  restrat: 3min"),
            "test.yaml:8: recovery.restrat: unknown key. Did you mean restart?");
  EXPECT_THAT(refusal_of(small_job + "Model: llama3-70b"),
              HasSubstr("test.yaml:7: the key \"Model\" is repeated; it is also on line 2"));
  EXPECT_THAT(refusal_of(small_job + "recovery: {restart: 600}"),
              HasSubstr("test.yaml:7: recovery.restart: \"600\" has no unit"));
  EXPECT_THAT(
      refusal_of(small_job, {"platform.nodes=23", "parallelism.tensor=8", "training.global_batch=32"}),
      HasSubstr("32 does not divide among 23 data-parallel replicas. Nearest: 23, 46."));
  EXPECT_THAT(refusal_of(small_job, {"model=lama3-8b"}), HasSubstr("Did you mean llama3-8b?"));
  EXPECT_THAT(refusal_of(small_job, {"parallelism.tensor=3"}), HasSubstr("Nearest: 2, 4."));
  EXPECT_THAT(refusal_of(small_job, {"parallelism.data=64"}), HasSubstr("128 GPUs, but the platform has 32"));
  EXPECT_THAT(refusal_of("platform: {gpu: h100-sxm, nodes: 2,048}"), HasSubstr("Write 2_048"));
  EXPECT_THAT(refusal_of("platform: {gpu: h100-sxm, ndoes: 2}"), HasSubstr("Did you mean nodes?"));
}

TEST(Scenario, RefusesKeysThatWouldHaveNoEffect) {
  for (const char* assignment :
       {"parallelism.expert=2", "training.expert_imbalance=2", "failures.mode=resample",
        "training.deadline=9d", "failures.causes.a={mtbf: 1y, notice: 1min}"}) {
    EXPECT_NE(refusal_of(small_job, {assignment}), "(accepted)") << assignment;
  }
}

TEST(Scenario, RefusesWhatIsPastTheLimits) {
  for (const char* assignment : {"platform.nodes=1e6", "simulation.replicas=1e9",
                                 "training.global_batch=1073741824", "model.layers=1e6"}) {
    EXPECT_THAT(refusal_of(small_job, {assignment}), HasSubstr("limit")) << assignment;
  }
  EXPECT_THAT(refusal_of(std::string(100000, '[')), HasSubstr("nesting"));
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level) {
    const std::string alias = "*a" + std::to_string(level - 1) + ", ";
    bomb += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [";
    for (int copy = 0; copy < 9; ++copy) bomb += alias;
    bomb += "x]\n";
  }
  EXPECT_THAT(refusal_of(bomb), HasSubstr("aliases"));
}

TEST(Scenario, StaysAutoWhenOnlyItsPlacementIsSet) {
  const std::string job =
      "platform: {gpu: h100-sxm, nodes: 4}\nmodel: llama3-8b\ntraining: {sequence_length: 4096, "
      "global_batch: 64}";
  EXPECT_TRUE(scenario_of(job, {"parallelism.placement=random"}).main().open.layout);
  EXPECT_FALSE(scenario_of(job, {"parallelism.placement=random", "parallelism.tensor=2"}).main().open.layout);
  EXPECT_TRUE(scenario_of(job + "\nparallelism: {placement: random}").main().open.layout);
}

TEST(Scenario, IsTheSameFromAFileAndFromFlags) {
  for_all(30, [] {
    const std::string job =
        "platform: {gpu: h100-sxm, nodes: 4}\nmodel: llama3-8b\ntraining: {sequence_length: 4096, "
        "global_batch: 64}\n";
    const auto [section, keys] =
        any_among<std::pair<const char*, const char*>>({{"parallelism", "{placement: random}"},
                                                        {"parallelism", "{schedule: gpipe}"},
                                                        {"parallelism", "{tensor: 2}"},
                                                        {"parallelism", "{}"},
                                                        {"failures", "{scale: 2}"},
                                                        {"recovery", "{restart: 5min}"},
                                                        {"checkpoint", "{interval: 1h}"}});
    const auto values_of = [](const LoadedScenario& loaded) {
      std::vector<std::string> values;
      for (const Setting& setting : loaded.reading.settings)
        values.push_back(setting.key + "=" + setting.text);
      return values;
    };
    RC_ASSERT(values_of(loaded_of(fmt::format("{}{}: {}", job, section, keys))) ==
              values_of(loaded_of(job, {fmt::format("{}={}", section, keys)})));
  });
}

TEST(Scenario, AnErrorHasItsPlaceAndCuresThatWork) {
  for (const Sets& wrong : std::vector<Sets>{
           {"training.global_batch=50"},
           {"training.precision=bf61"},
           {"model=llama3-8c"},
           {"parallelism.tensor=3"},
           {"training.phases=[{training: {steps: 5}}, {training: {steps: 9, global_batch: 50}}]"}}) {
    try {
      scenario_of(small_job, wrong);
      ADD_FAILURE() << wrong.front();
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), testing::EndsWith(error.location.key + ": " + error.text));
      EXPECT_FALSE(error.cures.empty()) << error.what();
      for (const Cure& cure : error.cures)
        EXPECT_EQ(refusal([&] { read_scenario(with_changes(yaml(small_job, wrong), cure.set), {}); }),
                  "(accepted)");
    }
  }
}

TEST(Scenario, IgnoresLetterCase) {
  const Scenario scenario = scenario_of(
      "PLATFORM: {GPU: H100-SXM, Nodes: 1}\nModel: Llama3-8B\nTraining: {Sequence-Length: 128, GLOBAL_BATCH: "
      "8, Precision: FP8}\nparallelism: AUTO");
  EXPECT_EQ(scenario.main().job.training.precision, Precision::fp8);
  EXPECT_EQ(scenario.platform->gpu.name, "h100-sxm");
}

TEST(Reuse, MergesMapsAndLetsNullRestoreTheDefault) {
  const Scratch scratch;
  scratch.write("cluster.yaml",
                "gpu: {base: h100-sxm, memory: 94GB}\nnodes: 2\nfabric: {routing: ecmp, transport: uec}");
  scratch.write("base.yaml",
                "platform: cluster.yaml\nmodel: llama3-8b\ntraining: {sequence_length: 128, global_batch: "
                "64, duration: 3d}\nparallelism: {tensor: 2}");
  const Tree tree =
      load_scenario_tree(scratch.write("run.yaml",
                                       "base: base.yaml\nplatform: {nodes: 4, fabric: {routing: "
                                       "null}}\nmodel: {layers: 4}\ntraining: {steps: 10}"));
  const auto [scenario, reading, recoveries, evidence] = read_scenario(tree, {});
  EXPECT_EQ(scenario.name, "run");
  EXPECT_EQ(scenario.platform->gpu.memory.value(), 94e9);
  EXPECT_EQ(scenario.platform->network.routing, Routing::adaptive);
  EXPECT_EQ(scenario.platform->network.transport, Transport::uec);
  EXPECT_EQ(std::tuple(scenario.main().job.model().layers, scenario.main().job.model().hidden,
                       scenario.main().job.layout.data),
            std::tuple(4, 4096, 16));
  EXPECT_FALSE(scenario.main().length.duration);
  EXPECT_THAT(std::ranges::find(reading.settings, "platform.gpu.memory", &Setting::key)->source,
              testing::EndsWith("cluster.yaml:1"));
  EXPECT_EQ(reading.default_of("recovery.detect")->number, 60);
}

TEST(Reuse, LetsNullRestoreWhatHasNoDefaultButItsBases) {
  EXPECT_EQ(scenario_of(small_job, {"model.layers=4", "model.layers=null"}).main().job.model().layers, 32);
  const Scratch scratch;
  const std::string gpu = scratch.write("gpu.yaml", "{base: h200-sxm, memory: 94GB}");
  EXPECT_EQ(scenario_of(small_job, {"platform.gpu=" + gpu, "platform.gpu.memory=null"}).platform->gpu.memory,
            143771 * mebibyte);
}

TEST(Reuse, RefusesACycle) {
  const Scratch scratch;
  scratch.write("b.yaml", "base: a.yaml");
  EXPECT_THAT(refusal([&] { load_scenario_tree(scratch.write("a.yaml", "base: b.yaml")); }),
              HasSubstr("cycle"));
}

TEST(Presets, AllLoad) {
  EXPECT_EQ(preset_names(Presets::gpus).size(), 13);
  EXPECT_EQ(preset_names(Presets::software).size(), 14);
  for (const auto& [kind, key] : {std::pair{Presets::gpus, "platform.gpu="},
                                  {Presets::models, "model="},
                                  {Presets::software, "training.software="},
                                  {Presets::failures, "failures="}}) {
    for (const std::string& name : preset_names(kind)) {
      Sets changes{key + name};
      if (is_listed(name, "stable-diffusion-2 flux-1 r-gat"))
        changes.insert(changes.end(), {"training.sequence_length=null", "parallelism=auto"});
      EXPECT_EQ(refusal_of(small_job, changes), "(accepted)");
    }
  }
}

}  // namespace
}  // namespace trainsim
