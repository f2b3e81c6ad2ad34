#include "sim/formats/scenario/scenario.hpp"
#include "sim/study/decision/size/size.hpp"
#include "tests/studies.hpp"

// The shipped scenarios against the figures that their sources publish. The step times of Llama 3 and MLPerf
// are in the fit, and the fault rates were taken from Llama 3: these tests show that a fit still holds, and
// validate nothing. docs/accuracy.md has the error on runs that were left out.
namespace trainsim {
namespace {

TEST(Llama3, KeepsItsFitToThePaper) {
  const Json full = run_shipped("llama3-405b.yaml");
  const Json half = run_shipped("llama3-405b.yaml", {"parallelism.data=64"});
  EXPECT_THAT(at(full, "step.tflops_per_gpu"), within(0.05, 400));
  EXPECT_THAT(at(half, "step.tflops_per_gpu"), within(0.05, 430));
  EXPECT_GT(at(half, "step.mfu"), at(full, "step.mfu"));
  EXPECT_THAT(at(full, "run.faults.mean"), within(0.005, 419));
  EXPECT_THAT(at(full, "run.planned_stops.mean"), within(0.02, 47));
  EXPECT_THAT(at(full, "run.faults_by_cause.faulty_gpu"), within(0.01, 148));
  EXPECT_THAT(at(half, "run.faults.mean"), within(0.01, 419.0 / 2));
  EXPECT_GT(at(full, "run.goodput.mean"), 0.9);
  // Meta's restart of 16,000 GPUs, with its load (arXiv 2602.00277).
  EXPECT_THAT(at(full, "run.restart_s") + at(full, "checkpoint.load_s"), within(0.05, 200));

  EXPECT_EQ(full["memory"]["fits"], true);
}

TEST(Llama3, AccountsForAllOfTheSimulatedClock) {
  const Scenario scenario =
      load_scenario(load_scenario_tree(in_project("scenarios/llama3-405b.yaml"))).scenario;
  const StepResult step = engine::in_worker([&] { return simulate_step(scenario.deploy()); });
  EXPECT_THAT(step.played().value(), within(1e-6, step.optimizer_starts.value()));
}

TEST(Mlperf, KeepsItsFitWithinSevenPercent) {
  for (const auto& [name, seconds] : {std::pair{"gpt3-3584", 2.6399},
                                      {"gpt3-11616", 0.92167},
                                      {"lora-8-h100", 3.7137},
                                      {"lora-8-h200", 3.2342},
                                      {"lora-1024-h100", 0.682}}) {
    EXPECT_THAT(at(run_shipped(std::string("mlperf/") + name + ".yaml"), "step.time_s"),
                within(0.07, seconds))
        << name;
  }
}

TEST(WorkedExample, SizeReproducesIt) {
  SizeQuestion question;
  question.parameters = 70e9;
  question.tokens = 15e12;
  question.gpus = 4096;
  const Scenario usual = scenario_of(small_job, {"failures=llama3"});
  question.gpu = usual.platform->gpu;
  question.failures = usual.failures;
  question.platform_of = [](int nodes) {
    return platform_of(fmt::format("{{gpu: h100-sxm, nodes: {}}}", nodes));
  };
  const SizeResult result = size_study(question);
  const Json size = printed(SizeAnswer{result, ""});
  for (const auto& [key, value] : {std::pair{"flops", 6.3e24},
                                   {"gpu_hours", 4.42e6},
                                   {"days", 47.0},
                                   {"state_bytes", 1.12e12},
                                   {"checkpoint_bytes", 980e9},
                                   {"checkpoint_bytes_per_s", 33e9},
                                   {"gradient_all_reduce.buffer_bytes", 4.4e9},
                                   {"gradient_all_reduce.sent_bytes", 8.7e9},
                                   {"gradient_all_reduce.time_s", 0.22},
                                   {"step_time_s", 4.1},
                                   {"fabric.tiers", 3.0},
                                   {"fabric.cables", 12288.0},
                                   {"job_mtbf_s", 12.4 * 3600},
                                   {"young_daly_interval_s", 27 * 60.0},
                                   {"power.it_w", 5.12e6}}) {
    EXPECT_THAT(at(size, key), within(0.015, value)) << key;
  }
  EXPECT_THAT(total_parameters(result.starter.model), within(0.01, 70e9));
  question.gpus.reset();
  question.deadline = 47 * day;
  EXPECT_THAT(1.0 * size_study(question).gpus, within(0.01, 4096));
}

TEST(WorkedExample, TheLongRunReproducesIt) {
  const Json result = run_shipped("llama3-70b.yaml", {"failures=llama3"});
  EXPECT_THAT(at(result, "checkpoint.interval_s"), within(0.02, 27 * 60));
  EXPECT_NEAR(
      at(run_shipped("llama3-70b.yaml", {"failures=llama3", "recovery.restart=3min"}), "run.goodput.mean") -
          at(result, "run.goodput.mean"),
      0.01, 0.002);
  EXPECT_THAT(at(result, "power.facility_w"), testing::AllOf(testing::Gt(6e6), testing::Lt(7.1e6)));
  EXPECT_GT(at(result, "power.swing_w"), 1e6);
  EXPECT_LT(at(run_shipped("llama3-70b-h200.yaml"), "step.time_s"), at(result, "step.time_s"));
}

}  // namespace
}  // namespace trainsim
