#include <numeric>

#include "models/workload/generation/cycle.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

const std::string one_engine =
    "platform: {gpu: h100-sxm, nodes: 8}\nmodel: llama3-8b\nparallelism: {data: 1}\n"
    "training: {rl: {prompts: 1, samples: 1, prompt_tokens: 1, response_tokens: {mean: 1000, max: 1000},\n"
    "                generation: {gpus: 1, tensor: 1}}}\n";

EngineMemory memory_of(const Sets& changes) {
  const Deployment deployment = deployed(one_engine, changes);
  return engine_memory(deployment.job, deployment.job.layout.engines, deployment.platform->gpu);
}
double seconds_for(const Sets& changes) {
  const Deployment deployment = deployed(one_engine, changes);
  return estimate_generation(deployment.job, deployment.interconnect()).value();
}

TEST(Lengths, HaveTheMeanThatWasGivenAfterTheCut) {
  for_all(20, [] {
    const int longest = any_between(100, 30'000);
    const ResponseLengths lengths{longest * any_between(5, 99) / 100.0, longest, 0.8};
    const std::vector<int> drawn = lengths.draw(4096, 1, any_between(0, 99));
    RC_ASSERT(std::ranges::max(drawn) <= longest);
    RC_ASSERT(std::abs(std::accumulate(drawn.begin(), drawn.end(), 0.0) / 4096 / lengths.mean - 1) < 0.03);
  });
}

TEST(Lengths, AreCutAboutAsOftenAsInAPublishedRun) {
  const std::vector<int> drawn = ResponseLengths{3344, 4096, 0.8}.draw(8192, 8, 1);
  EXPECT_NEAR(std::ranges::count(drawn, 4096) / 8192.0, 0.63, 0.1);
}

TEST(EngineMemory, CountsKeysAndValuesAsByHand) {
  // 32 layers of 8 heads, with a key and a value of 128 each.
  EXPECT_EQ(memory_of({}).per_token, Bytes(32 * 8 * 256 * 2));
  EXPECT_THAT(memory_of({}).weights.value(), within(0.001, 2 * 8.03e9));
  EXPECT_EQ(memory_of({"training.rl.generation={gpus: 16, tensor: 16}"}).per_token, Bytes(32 * 256 * 2));
  EXPECT_EQ(memory_of({"model=deepseek-v3", "training.rl.generation={gpus: 32, tensor: 32}"}).per_token,
            Bytes(61 * (512 + 64) * 2));
  const EngineMemory windowed =
      memory_of({"model={base: llama3-8b, sliding_window: {tokens: 100, full_every: 4}}"});
  EXPECT_EQ(windowed.per_token, Bytes(8 * 8 * 256 * 2));
  EXPECT_EQ(windowed.for_the_longest, Bytes((8 * 1001 + 24 * 100) * 8 * 256 * 2));
}

TEST(Engine, OneResponseIsBoundByReadingTheWeights) {
  const double reading = 1000 * 15e9 / 3.35e12;
  EXPECT_GT(seconds_for({}), reading);
  EXPECT_LT(seconds_for({}), 1.7 * reading);
  EXPECT_LT(seconds_for({"platform.gpu=h200-sxm"}), 0.85 * seconds_for({}));
  EXPECT_LT(seconds_for({"training.rl.generation.precision=fp8"}), 0.8 * seconds_for({}));
  // Only the active tenth of the experts is read.
  EXPECT_LT(seconds_for({"model=qwen3-30b-a3b"}), 1000 * 61e9 / 3.35e12 / 2);
}

TEST(Engine, ABatchIsNearlyFreeUntilItsRoomRunsOut) {
  EXPECT_LT(seconds_for({"training.rl.prompts=16"}), 1.15 * seconds_for({}));
  const Bytes for_one = memory_of({}).weights + 2 * gigabyte + memory_of({}).for_the_longest * 1.001;
  const double cramped =
      seconds_for({"training.rl.prompts=16",
                   fmt::format("training.rl.generation.memory={}%", 100 * (for_one / (81559 * mebibyte)))});
  EXPECT_GT(cramped, 6 * seconds_for({}));
  EXPECT_LT(cramped, 17 * seconds_for({}));
}

TEST(Engine, ABatchWaitsForItsLongestResponse) {
  const Sets many{"training.rl={prompts: 64, samples: 8}", "training.rl.generation.gpus=32"};
  Sets uneven = many;
  uneven.emplace_back("training.rl.response_tokens.max=4000");
  EXPECT_GT(seconds_for(uneven), 3 * seconds_for(many));
}

TEST(Engine, MoreRoomNeverSlowsItMuch) {
  for_all(10, [] {
    Sets changes{
        fmt::format("training.rl={{prompts: {}, samples: 8, response_tokens: {{mean: {}, max: 8000}}}}",
                    any_between(4, 64), any_between(500, 7000))};
    const double roomy = seconds_for(changes);
    changes.emplace_back("training.rl.generation.memory=30%");
    RC_ASSERT(roomy <= 1.01 * seconds_for(changes));
  });
}

TEST(Engine, AResponseThatCannotFitIsRefusedWithTheLeastLayoutThatWouldHoldIt) {
  // 141 GB of weights need more than two GPUs' 68 GB.
  EXPECT_THAT(refusal([] { deployed(one_engine, {"model=llama3-70b"}); }),
              HasSubstr("The least layout that holds it is TP4"));
  EXPECT_THAT(refusal([] { deployed(one_engine, {"training.rl.response_tokens.max=500000"}); }),
              HasSubstr("holds it is TP2"));
}

}  // namespace
}  // namespace trainsim
