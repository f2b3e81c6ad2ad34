#include "sim/keys/catalog.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

std::vector<std::string> warned_keys(const std::vector<std::string>& assignments) {
  const Reading reading = loaded_of(small_job, assignments).reading;
  std::vector<std::string> keys;
  std::ranges::transform(reading.warnings, std::back_inserter(keys), &Warning::key);
  return keys;
}

TEST(Warnings, NameEachKeyThatChangesNothing) {
  EXPECT_THAT(warned_keys({}), testing::IsEmpty());
  for (const auto& [base, key, value] : std::vector<std::tuple<Sets, std::string, std::string>>{
           {{"model=mixtral-8x7b"}, "model.ffn", "1024"},
           {{"model=deepseek-v3"}, "model.kv_heads", "8"},
           {{"model=deepseek-v3"}, "model.head_dim", "64"},
           {{}, "model.state_space", "{state: 16}"},
           {{}, "training.expert_routing", "balanced"},
           {{}, "training.recompute", "[latent_up]"},
           {{}, "training.software.dispatcher", "hybridep"},
           {{}, "training.software.fp8_recipe", "blockwise"},
           {{"parallelism.pipeline=2"}, "training.software.pipeline_overlap", "true"},
           {{"model=mixtral-8x7b", "parallelism.expert=8", "training.global_batch=16"},
            "training.software.expert_overlap",
            "true"},
           {{}, "parallelism.context_method", "all-gather"}}) {
    Sets changed = base;
    changed.push_back(fmt::format("{}={}", key, value));
    EXPECT_THAT(warned_keys(base), testing::IsEmpty()) << key;
    EXPECT_THAT(warned_keys(changed), testing::ElementsAre(key));
  }
}

TEST(Warnings, NameWhatCannotRunAsWritten) {
  using testing::ElementsAre;
  EXPECT_THAT(warned_keys({"parallelism={pipeline: 4, virtual_stages: 2}", "training.global_batch=24"}),
              ElementsAre("training.global_batch"));
  EXPECT_THAT(warned_keys({"parallelism.context=2", "training.sequence_length=8194"}),
              ElementsAre("training.sequence_length"));
  EXPECT_THAT(warned_keys({"training={precision: fp8, software: {fp8_recipe: mxfp8}}"}),
              ElementsAre("training.software.fp8_recipe"));
  EXPECT_THAT(warned_keys({"platform.power.node=700W"}), ElementsAre("platform.power.node"));
  EXPECT_THAT(warned_keys({"platform.gpu.max_power=900W"}), ElementsAre("platform.gpu.max_power"));
  EXPECT_THAT(refusal([] { warned_keys({"training.precision=fp4"}); }), HasSubstr("no FP4 units"));
}

TEST(Software, AStoredMergedDispatchBecomesTheDispatcher) {
  const auto dispatcher = [](const std::string& software, const Sets& changes = {}) {
    return deployed("{platform: {gpu: h100-sxm, nodes: 1}, training: {step_time: 1s, software: " + software +
                        "}, checkpoint: {stall: 1s}, recovery: {load: 1s}}",
                    changes)
        .job.training.software.dispatcher;
  };
  EXPECT_EQ(dispatcher("{base: megatron-2024, merged_dispatch: true}"), Dispatcher::deepep);
  EXPECT_EQ(dispatcher("{base: megatron-2026, merged_dispatch: false}"), Dispatcher::all_to_all);
  EXPECT_EQ(dispatcher("{dispatcher: hybridep, merged_dispatch: true}"), Dispatcher::hybridep);
  EXPECT_EQ(dispatcher("{merged_dispatch: true}", {"training.software.dispatcher=all-to-all"}),
            Dispatcher::all_to_all);
}

TEST(Rows, SayWhatAMeasurementHides) {
  for (const char* key :
       {"platform", "platform.fabric.oversubscription", "platform.gpu.memory", "training.precision"})
    EXPECT_TRUE(is_hidden_by(Pin::step, key)) << key;
  for (const char* key :
       {"platform.cost.node", "platform.storage.write_bandwidth", "training.tokens", "recovery.restart"})
    EXPECT_FALSE(is_hidden_by(Pin::step, key)) << key;
  EXPECT_TRUE(is_hidden_by(Pin::mtbf, "platform.gpu"));
  EXPECT_FALSE(is_hidden_by(Pin::mtbf, "platform.gpu.memory"));
  EXPECT_TRUE(is_hidden_by(Pin::saves, "platform.storage.write_bandwidth"));
  EXPECT_FALSE(is_hidden_by(Pin::saves, "platform.storage.local_bandwidth"));
}

TEST(Rows, TakeEveryChoiceThatTheyCallTheirOnlyOnes) {
  int choices = 0;
  for_each_table(FileKind::scenario, [&](std::string_view path, const Keys& keys) {
    for (const Key& key : keys) {
      if (!key.choices.are_all) continue;
      for (const std::string& word : key.choices.words)
        EXPECT_EQ(refusal([&] { key.assign(word); }), "(accepted)") << path << key.name;
      EXPECT_NE(refusal([&] { key.assign("something else"); }), "(accepted)") << path << key.name;
      ++choices;
    }
  });
  EXPECT_GT(choices, 30);
}

TEST(Batch, MayReachItsLimitExactly) {
  EXPECT_EQ(deployed(small_job, {"training.global_batch=4000000"}).job.micro_batches() * 32, 8e6);
  EXPECT_THAT(refusal([] { scenario_of(small_job, {"training.global_batch=4000016"}); }),
              HasSubstr("past the limit"));
}

}  // namespace

}  // namespace trainsim
