#include "models/training/program.hpp"
#include "tests/support.hpp"

namespace trainsim {
namespace {

TEST(PerSample, HoldsItsWeightsAndTakesItsTime) {
  const Deployment deployment = deployed(
      "{platform: {gpu: h100-sxm, nodes: 1}, model: {parameters: 1.6B, time_per_sample: 3ms, time_per_batch: "
      "1ms}, training: {global_batch: 64, micro_batch: 4}, parallelism: {data: 8}}");
  const Blocks blocks = deployment.blocks();
  Weights held;
  Seconds busy;
  for (const int kind : blocks.order) {
    held.add(blocks.kinds[kind].held);
    busy += blocks.kinds[kind].busy;
  }
  EXPECT_DOUBLE_EQ(held.total(), 1.6e9);
  EXPECT_NEAR(busy.value(), 0.001 + 4 * 0.003, 1e-12);
  EXPECT_FALSE(deployment.job.work().flops(deployment.job.training));
}

TEST(Phases, AreKeptInOrderWithTheLongestAsTheMainOne) {
  const Scenario scenario =
      scenario_of(small_job, {"training.phases=[{training: {steps: 10}}, {training: {steps: 30, "
                              "global_batch: 32}}, {training: {steps: 5}}]"});
  ASSERT_EQ(scenario.phases.size(), 3);
  EXPECT_EQ(scenario.phases[2].length.steps, 5);
  EXPECT_EQ(scenario.main().job.training.global_batch, 32);
}

TEST(StageProgram, ReceivesEveryMessageOnceAndAwaitsEveryCall) {
  for_all(40, [] {
    const int pipeline = any_among({2, 4});
    const std::string schedule = any_word({"1f1b", "gpipe", "zero-bubble", "dualpipe"});
    const Deployment deployment =
        deployed(small_job, {"model={base: llama3-8b, layers: 8, tied_embeddings: true}",
                             "training.software.data_overlap=" + any_word({"true", "false"}),
                             fmt::format("parallelism={{pipeline: {}, schedule: {}, sharding: {}}}", pipeline,
                                         schedule, any_word({"none", "zero1", "zero2", "zero3"}))});
    const Blocks blocks = deployment.blocks();
    const StepProgram step(deployment.job, blocks);
    std::multiset<std::tuple<int, int, int>> sent;
    std::multiset<std::tuple<int, int, int>> received;
    for (int stage = 0; stage < pipeline; ++stage) {
      std::set<int> unawaited;
      StageProgram program(step, stage);
      for (auto instructions = program.next(); !instructions.empty(); instructions = program.next()) {
        for (const Instruction& each : instructions) {
          if (const auto* send = std::get_if<Send>(&each)) sent.emplace(stage, send->receiver, send->tag);
          if (const auto* receive = std::get_if<Receive>(&each))
            received.emplace(receive->sender, stage, receive->tag);
          if (const auto* post = std::get_if<Post>(&each)) unawaited.insert(post->batch);
          if (const auto* await = std::get_if<Await>(&each)) unawaited.erase(await->batch);
        }
      }
      RC_ASSERT(unawaited.empty());
    }
    RC_ASSERT(sent == received);
    // Each micro-batch crosses each boundary once forward and once back.
    RC_ASSERT(std::ssize(sent) == 2 * (pipeline - 1) * deployment.job.micro_batches());
  });
}

}  // namespace
}  // namespace trainsim
