#include "models/reliability/operators.hpp"

#include "sim/report/text/report.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

const std::string default_job =
    "platform: {gpu: h100-sxm, nodes: 128}\n"
    "model: llama3-8b\n"
    "training: {sequence_length: 4096, global_batch: 1024, steps: 1e7}\n"
    "parallelism: {tensor: 2}\n"
    "simulation: {replicas: 400}\n";

Json default_run(const Sets& changes = {}) { return run_of(default_job, changes)["run"]; }
double width_of(const Json& run) { return at(run, "goodput.p95") - at(run, "goodput.p05"); }

TEST(Operators, SpanThePublishedFaultRates) {
  std::vector<double> hours_between(1000);
  for (int trial = 0; trial < 1000; ++trial)
    hours_between[trial] = 45'000 / operator_of_trial(trial, 512).factor[Practice::fault_rate];
  EXPECT_EQ(hours_between[0], 45'000);
  // Eighteen operators have a median of 45,000 GPU-hours, and run from 4,800 to 99,000.
  const Spread<double> spread = spread_of(hours_between);
  EXPECT_THAT(spread.p50, within(0.05, 45'000));
  EXPECT_THAT(spread.p05, testing::AllOf(testing::Gt(4'800), testing::Lt(12'000)));
  EXPECT_THAT(spread.p95, within(0.1, 99'000));
}

TEST(Typical, HasLlama3sRateAndAStopEveryFewDays) {
  const Json run = default_run({"failures.spread=false", "training.duration=270d"});
  EXPECT_THAT(at(run, "job_mtbf_s") / 3600 * 1024, within(0.02, 50'700));
  EXPECT_THAT(at(run, "stops.mean"), within(0.02, 100));
  EXPECT_GT(at(run, "breakdown_s.bugs_and_changes"),
            at(run, "breakdown_s.restart") + at(run, "breakdown_s.lost_work"));
}

TEST(Typical, StopsCostWhatTheirClosedFormSays) {
  // Stops that come at random and may overlap leave exp(-length / gap) of the time.
  const Json run =
      run_of(measured_job,
             {"failures={job_mtbf: null, causes: {change: {mtbf: 2d, per: job, effect: planned, fix: true}}}",
              "checkpoint.stall=0", "recovery={fix: 6h, restart: 0}"})["run"];
  EXPECT_NEAR(at(run, "goodput.mean"), std::exp(-6.0 / 48), 0.003);
  EXPECT_EQ(at(run, "faults.mean"), 0);
}

TEST(Typical, FollowsTheWiringAndTheRacks) {
  const auto mtbf = [](const Sets& changes) { return at(default_run(changes), "job_mtbf_s"); };
  EXPECT_GT(mtbf({"platform.nic.ports=2"}), 1.05 * mtbf({}));
  // Marin's GB200 run had about 25,000 GPU-hours between faults.
  EXPECT_THAT(mtbf({"platform={gpu: gb200, nodes: 288}", "training.global_batch=1152"}) / 3600 * 1152,
              within(0.1, 25'300));
}

TEST(Typical, CoversRealRunsWithoutGivingUpOnLargeOnes) {
  const Json run = default_run();
  EXPECT_LT(at(run, "goodput.p05"), 0.65);
  EXPECT_GT(at(run, "goodput.p95"), 0.975);
  EXPECT_NEAR(at(run, "goodput.p50"), 0.88, 0.05);
  EXPECT_GT(at(default_run({"platform.nodes=1024", "training.global_batch=8192"}), "goodput.p05"), 0.4);
}

TEST(Typical, VariesOnlyWhatWasNotGiven) {
  Sets given{"training.step_time=1s"};
  double width = width_of(default_run(given));
  for (const auto& [change, key] : {std::pair{"recovery.fix=1h", "recovery.fix"},
                                    {"failures={base: typical, job_mtbf: 1d}", "failures.job_mtbf"},
                                    {"recovery.restart=20min", "recovery.restart"}}) {
    given.emplace_back(change);
    const Json run = default_run(given);
    EXPECT_LT(width_of(run), std::exchange(width, width_of(run))) << change;
    EXPECT_THAT(run["measure_first"].dump(), testing::Not(HasSubstr(key)));
  }
  const Json run = default_run(given);
  EXPECT_THAT(at(run, "job_mtbf_s"), within(1e-9, 86400));
  // The counts are Poisson.
  const double faults = at(run, "faults.mean");
  EXPECT_LT(at(run, "faults.p95") - at(run, "faults.p05"), 1.5 * 2 * p95_deviations * std::sqrt(faults));
  EXPECT_EQ(default_run({"failures=llama3", "training.step_time=1s"})["measure_first"], Json::array());
}

TEST(Typical, DesignsMeetTheSameOperators) {
  const Sets large{"platform.nodes=2048", "training.global_batch=16384", "training.step_time=1s",
                   "training.duration=9d"};
  const auto faults = [&](const char* change) {
    Sets changes = large;
    changes.emplace_back(change);
    return default_run(changes)["faults"];
  };
  for (const char* change :
       {"recovery.restart=1min", "recovery=best", "platform.storage.write_bandwidth=99TB/s"})
    EXPECT_EQ(faults(change), faults("name=usual")) << change;
}

TEST(Typical, TakesAMeasuredRateOfStops) {
  const Json run = default_run({"failures.stop_mtbf=5d", "training.duration=500d"});
  EXPECT_THAT(at(run, "stops.mean"), within(0.02, 100));
  EXPECT_LT(at(run, "stops.p95"), 125);
  EXPECT_THAT(
      at(default_run({"failures={stop_mtbf: 5d, scale: 0.5, stop_scale: 2}", "training.duration=500d"}),
         "stops.mean"),
      within(0.02, 100));
}

TEST(Typical, AShortJobsGoodputIsNotDecidedByARareStop) {
  for (const char* seed : {"simulation.seed=1", "simulation.seed=2", "simulation.seed=3"}) {
    const Json run = default_run({seed, "simulation.replicas=1000", "training={step_time: 1s, steps: 1200}"});
    // One run in a hundred meets a stop. At the usual five hours, those would take 13% of all the time.
    EXPECT_GT(at(run, "goodput.mean"), 0.94) << seed;
  }
  const Json given = run_of(
      default_job, {"recovery.fix=9h", "simulation.replicas=1000", "training={step_time: 1s, steps: 1200}"});
  EXPECT_THAT(given["warnings"].dump(), HasSubstr("Raise simulation.replicas"));
}

TEST(Typical, RefusesNoJobForABadOperatorsSake) {
  for (const char* change :
       {"recovery.time_limit=10min", "training.steps=3e9", "recovery={spares: 0, policy: wait}"})
    EXPECT_GT(at(default_run({change, "training.step_time=0.5s", "simulation.replicas=12"}), "goodput.mean"),
              0.01)
        << change;
}

TEST(Recovery, TheBestReachesByteRobusts) {
  const Sets large{"platform.nodes=1200", "training.global_batch=9600", "training.step_time=10s",
                   "training.duration=90d", "recovery=best"};
  const Json run = default_run(large);
  EXPECT_GT(at(run, "goodput.mean"), 0.95);
  EXPECT_NEAR(at(run, "goodput.p50"), 0.97, 0.01);
}

TEST(Goodput, IsProductiveOverWallTimeHoweverUnevenTheTrials) {
  for (const char* spares : {"recovery={spares: 0, policy: wait}", "recovery.spares=unlimited"}) {
    const Json run = default_run({spares, "training.steps=1e6"});
    EXPECT_THAT(at(run, "goodput.mean"),
                within(1e-9, at(run, "breakdown_s.productive") / at(run, "wall_time_s.mean")));
  }
}

TEST(Goodput, OnAnotherBaseIsWhatRunGivesThere) {
  const Sets short_of_spares{"recovery={spares: 0, policy: wait}", "training.steps=2e6",
                             "simulation.replicas=100"};
  const Json others = default_run(short_of_spares)["goodput_by_recovery"];
  for (const std::string base : {"best", "on-call", "manual"}) {
    Sets changes = short_of_spares;
    changes.push_back("recovery.base=" + base);
    EXPECT_THAT(at(others, base), within(0.03, at(default_run(changes), "goodput.mean"))) << base;
  }
  EXPECT_LT(at(others, "manual"), at(others, "automated"));
}

TEST(Finish, CountsTheStepsError) {
  const Json result = run_of(default_job, {"failures=none"});
  for (const std::string end : {"p05", "p95"})
    EXPECT_THAT(at(result, "run.finish_s." + end),
                within(0.01, 1e7 * at(result, "accuracy.step_time_s." + end)));
  const Json measured = default_run({"training.step_time=1s"});
  EXPECT_EQ(measured["finish_s"]["p95"], measured["wall_time_s"]["p95"]);
  EXPECT_TRUE(default_run({"training.duration=9d"})["finish_s"].is_null());
  const RunOutcome outcome = run_study(load_scenario(yaml(default_job)), {.jobs = 2});
  EXPECT_THAT(report_of(outcome).verdict[0],
              HasSubstr(show(outcome.run.finish->p05) + " to " + show(outcome.run.finish->p95)));
}

TEST(Spares, AJobThatCannotShrinkIsWarnedOfItsWait) {
  const Json result = run_of(default_job, {"parallelism={tensor: 8, pipeline: 32, context: 4}",
                                           "training.steps=1e5", "recovery.spares=0"});
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("Raise recovery.spares"));
}

}  // namespace
}  // namespace trainsim
