#include <re2/re2.h>

#include <numbers>

#include "sim/formats/scenario/scenario.hpp"
#include "sim/keys/tables.hpp"
#include "sim/study/decision/plan/design.hpp"
#include "sim/study/decision/plan/sizing.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

const std::string small_plan = R"(
work:
  pretrain:
    model: {base: llama3-8b, layers: 8}
    training: {sequence_length: 4096, global_batch: 2048, tokens: 8T}
    simulation: {replicas: 50}
candidates:
  h100: {gpu: h100-sxm}
limits: {deadline: 10d}
)";

PlanResult planned(const PlanFile& file) {
  const Plan plan = load_plan(file);
  return plan_study(check_plan(plan), {.jobs = 2});
}

Json plan_of(const Sets& changes = {}) { return printed(planned(PlanFile(yaml(small_plan, changes)))); }

std::string plan_refusal(const Sets& changes) {
  return refusal([&] { plan_of(changes); });
}

TEST(Plan, BuysTheFewestWholeRacksThatMeetTheDeadline) {
  const Json best = plan_of()["results"][0];
  const int nodes = best["nodes"];
  EXPECT_EQ(nodes % 4, 0);
  EXPECT_GE(at(best, "deadline_probability"), 0.9);
  const Json smaller = plan_of({fmt::format("candidates.h100.nodes={}", nodes - 4)});
  EXPECT_TRUE(smaller["best"].is_null());
  EXPECT_EQ(smaller["results"][0]["broken_limits"], Json::array({"deadline"}));
  const Json surer = plan_of({"limits.confidence=99%"})["results"][0];
  EXPECT_GT(surer["nodes"], nodes);
  EXPECT_GE(at(surer, "deadline_probability"), 0.99);
}

TEST(Plan, WritesScenariosThatRunToTheSameFigures) {
  for (const Sets& changes :
       {Sets{"work.pretrain.parallelism={tensor: 8, data: 2}", "work.pretrain.training={steps: 1e6}"},
        Sets{"work.pretrain.parallelism=auto", "work.pretrain.training.tokens=null",
             "work.pretrain.training.phases=[{training: {tokens: 1T}}, {training: {tokens: 100B, "
             "sequence_length: 32768}}]"}}) {
    const PlanFile file(yaml(small_plan, changes));
    const PlanResult result = planned(file);
    const Json best = printed(result)["results"][0];
    const SizedWork sized = work_of(file.plan(), result.designs[0], 0);
    const WorkChoices& choices = result.designs[0].work[0].choices;
    const Json run = run_of(
        as_scenario(file.scenario_of(sized, choices, load_work(load_plan(file), sized, choices).scenario),
                    "pretrain.yaml", {}));
    EXPECT_EQ(run["run"]["wall_time_s"], best["work"][0]["wall_time_s"]);
    EXPECT_EQ(run["cost"]["capex_usd"], best["capex_usd"]);
    EXPECT_EQ(run["power"]["peak_facility_w"], best["peak_facility_w"]);
    EXPECT_NEAR(at(run, "run.deadline_probability"), at(best, "deadline_probability"), 0.01);
  }
}

TEST(Plan, ChargesASmallJobOnlyForItsGpus) {
  const Sets tuning{"work.pretrain={gpus: 8, count: 64, failures: none, training: {tokens: 10B}}"};
  const auto at_size = [&](int nodes) {
    Sets changes = tuning;
    changes.push_back(fmt::format("candidates.h100.nodes={}", nodes));
    return plan_of(changes)["results"][0];
  };
  const Json sixteen = at_size(16);
  const double one = at(sixteen, "work.0.wall_time_s.mean");
  EXPECT_THAT(at(sixteen, "time_s.p50"), within(0.001, 4 * one));
  EXPECT_THAT(at(at_size(48), "time_s.p50"), within(0.001, 2 * one));
}

TEST(Plan, SaysHowFarTheLimitThatBindsMustMove) {
  for (const std::string limit : {"budget=1M", "power=100kW"}) {
    const Json result = plan_of({"limits." + limit});
    const std::string name = limit.substr(0, limit.find('='));
    EXPECT_TRUE(result["best"].is_null());
    EXPECT_EQ(result["results"][0]["broken_limits"], Json::array({name}));
    std::string needed;
    ASSERT_TRUE(RE2::PartialMatch(result["reason"].get<std::string>(), R"(needs a [a-z ]+ of \$?([^(]+) \()",
                                  &needed));
    EXPECT_EQ(plan_of({fmt::format("limits.{}={}", name, needed)})["best"], "h100");
  }
  std::string later;
  ASSERT_TRUE(RE2::PartialMatch(plan_of({"limits.budget=5M"})["reason"].get<std::string>(),
                                "deadline to (.+) for", &later));
  EXPECT_EQ(plan_of({"limits.budget=5M", "limits.deadline=" + later})["best"], "h100");
}

TEST(Plan, TheFastestSpendsTheBudget) {
  const Json best = plan_of({"goal=fastest", "limits={deadline: null, budget: 10M}"})["results"][0];
  EXPECT_LE(at(best, "capex_usd"), 10e6);
  EXPECT_GT(at(best, "capex_usd") * (1 + 1 / at(best, "racks")), 10e6);
}

TEST(Plan, TwinsShareTheOddsAndALowerPriceTakesThemAll) {
  const Json twins = plan_of({"candidates.twin={gpu: h100-sxm}"});
  EXPECT_DOUBLE_EQ(at(twins, "results.0.win_probability"), 0.5);
  const Sets cheaper{"candidates.twin={gpu: h100-sxm, cost: {node: 247000}}",
                     "uncertain={platform.cost.node: 15%}"};
  const Json shared = plan_of(cheaper);
  EXPECT_EQ(shared["best"], "twin");
  EXPECT_EQ(at(shared, "results.0.win_probability"), 1);
  EXPECT_EQ(shared["sensitivity"][0]["key"], "candidates.twin.cost.node");
  EXPECT_DOUBLE_EQ(at(shared, "sensitivity.0.factor"), 1.02);
  // 1.2% is 0.14 standard deviations of a price that is within 15% nine times in ten.
  const Json own = plan_of({cheaper[0], "uncertain={candidates.twin.cost.node: 15%}"});
  EXPECT_NEAR(at(own, "results.0.win_probability"), 0.556, 0.01);
}

TEST(Plan, AnUncertainInputWidensTheTimeAndTheSoftwareIsTried) {
  const Sets fixed{"candidates.h100.nodes=128", "work.pretrain.failures=llama3"};
  const auto width = [](const Json& result) {
    return at(result, "results.0.time_s.p95") / at(result, "results.0.time_s.p05");
  };
  const Json result = plan_of({fixed[0], fixed[1], "uncertain={gpu.gemm_efficiency: 15%}"});
  EXPECT_GT(width(result), 1.005 * width(plan_of(fixed)));
  EXPECT_THAT(result["sensitivity"].dump(),
              testing::AllOf(HasSubstr("megatron-2024"), HasSubstr("megatron-2026")));
}

TEST(Plan, RefusesMistakesAndWhatIsTooLarge) {
  EXPECT_THAT(plan_refusal({"options={fabric.oversubscripton: [1, 2]}"}), HasSubstr("oversubscription"));
  EXPECT_THAT(plan_refusal({"uncertain={failures.scal: 5%}"}), HasSubstr("Did you mean failures.scale?"));
  EXPECT_THAT(plan_refusal({"work.pretrain.training={duration: 3d}"}), HasSubstr("no amount of work"));
  EXPECT_THAT(plan_refusal({"work.pretrain.platform={gpu: b200}"}), HasSubstr("under candidates"));
  EXPECT_THAT(plan_refusal({"goal=fastest"}), HasSubstr("Add limits.budget"));
  EXPECT_THAT(plan_refusal({"options={simulation.seed: 1..5000}"}), HasSubstr("5,000 designs"));
  EXPECT_THAT(plan_refusal({"options={simulation.seed: 1..4000}"}), HasSubstr("--slurm --shards"));
}

TEST(Plan, NamesAreFitForFolders) {
  const PlanFile file(
      yaml(small_plan, {"candidates={'../a b': {gpu: b200}, 'A/B': {gpu: b200}, h100: null}",
                        "options={fabric: {oversubscription: ['2:1', 3], transport: [uec]}}"}));
  std::vector<std::string> names;
  for (const Offer& offer : file.plan().offers) names.push_back(offer.name);
  EXPECT_THAT(names, testing::ElementsAre("a-b_oversubscription-2-1", "a-b_oversubscription-3",
                                          "A-B_oversubscription-2-1-2", "A-B_oversubscription-3-2"));
}

TEST(Plan, ScalesAnUncertainInputHoweverItWasWritten) {
  const PlanFile file(yaml(small_plan, {"candidates.h100.cost.node=290,000",
                                        "work.pretrain.recovery={restart: {median: 10min, p95: 1e1h}}"}));
  const Plan plan = load_plan(file);
  const auto setting = [&](const char* key) {
    const std::vector<Setting> settings = plan.load({0, 0, 4}).reading.settings;
    return *std::ranges::find(settings, key, &Setting::key);
  };
  const auto doubled = [&](const char* key) {
    return plan.load({.nodes = 4, .varied = setting(key), .factor = 2}).scenario;
  };
  EXPECT_EQ(doubled("platform.cost.node").platform->prices.node, Dollars(580'000));
  EXPECT_EQ(doubled("recovery.restart").recovery.restart, Delay::with_p95(20 * minute, 20 * hour));
  EXPECT_EQ(doubled("recovery.detect").recovery.detect, 2 * minute);
  for (const char* key : {"recovery.fix", "model", "recovery.upkeep"})
    EXPECT_FALSE(setting(key).is_amount) << key;
}

TEST(SizeSearch, FindsTheSmallestSizeFromAnyGuess) {
  for_all(300, [] {
    const double needed = any_between(1, 5000);
    const double power = any_among({0.6, 0.9, 1.0, 1.3});
    const int fitting = any_between(1, 200);
    int tries = 0;
    const auto found = smallest_that_does(any_between(1, 8000), 8192, [&](int size) {
      ++tries;
      return size < fitting ? std::numeric_limits<double>::infinity() : std::pow(needed / size, power);
    });
    RC_ASSERT(found.value_or(0) == std::max<int>(needed, fitting));
    RC_ASSERT(tries < 30);
  });
  EXPECT_EQ(smallest_that_does(10, 8192, [](int size) { return 2 + 1.0 / size; }), std::nullopt);
  const auto with_a_bump = [](int size) { return size == 20 ? 2.1 : 20.0 / size; };
  EXPECT_EQ(smallest_that_does(10, 8192, with_a_bump), 21);
}

TEST(StepError, IsSharedAsFarAsJobsAreAlike) {
  const auto error_of = [](const Sets& changes) {
    return run_study(load_scenario(yaml(small_job, changes)), {}).step_error();
  };
  const StepError usual = error_of({});
  EXPECT_DOUBLE_EQ(usual.correlation(error_of({"platform.cost.node=1"})), 1);
  const double layout = usual.correlation(error_of({"parallelism={tensor: 1, pipeline: 4}"}));
  EXPECT_THAT(layout, testing::AllOf(testing::Gt(0.2), testing::Lt(0.9)));
  EXPECT_LT(usual.correlation(error_of({"platform.gpu=b200"})), layout);
  EXPECT_NEAR(usual.odds_within(usual.factor(p95_deviations)), 0.95, 1e-9);

  const std::vector<StepError> pair{usual, error_of({"parallelism={tensor: 1, pipeline: 4}"})};
  const std::vector<Draws> factors = draw_step_factors(pair, 1);
  double agreeing = 0;
  for (int draw = 0; draw < draw_count; ++draw)
    agreeing += (factors[0][draw] > 1) == (factors[1][draw] > 1) ? 1 : 0;
  // Sheppard's formula for the signs of two normal values.
  EXPECT_NEAR(agreeing / draw_count, 0.5 + std::asin(layout) / std::numbers::pi, 0.025);
}

TEST(Run, TheOddsOfADeadlineCountTheStepsError) {
  const Json run = run_of(small_job, {"training.steps=1e5"});
  const auto odds = [](double deadline) {
    return at(run_of(small_job, {"training.steps=1e5", fmt::format("training.deadline={}s", deadline)}),
              "run.deadline_probability");
  };
  const double predicted = at(run, "run.wall_time_s.mean");
  EXPECT_NEAR(odds(predicted), 0.5, 1e-6);
  EXPECT_NEAR(odds(predicted * at(run, "accuracy.step_time_s.p95") / at(run, "step.time_s")), 0.95, 1e-6);
}

}  // namespace
}  // namespace trainsim
