#include <re2/re2.h>

#include <numbers>

#include "sim/formats/scenario/scenario.hpp"
#include "sim/keys/tables.hpp"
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

double factor_of(const std::string& key, const Json& result) {
  return at(
      *std::ranges::find_if(result["sensitivity"], [&](const Json& line) { return line["key"] == key; }),
      "factor");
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
    const SizedWork sized = result.designs[0].sized(0);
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
  EXPECT_DOUBLE_EQ(factor_of("candidates.twin.cost.node", shared), 1.02);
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

const Sets two_quotes{
    "candidates={h100: {gpu: h100-sxm, cost: {node: 250000}}, b200: {gpu: b200, cost: {node: 430000}}}",
    "work.pretrain.failures=llama3"};

Json plan_with(Sets changes, const Sets& more) {
  changes.insert(changes.end(), more.begin(), more.end());
  return plan_of(changes);
}

TEST(Plan, EachLineOfWhatWouldChangeIsTrueByHand) {
  Sets given = two_quotes;
  given.emplace_back("uncertain={candidates.b200.cost.node: 30%, failures.scale: 50%}");
  const Json result = plan_of(given);
  const std::string best = result["best"];
  const std::map<std::string, double> written{
      {"candidates.h100.cost.node", 250000}, {"candidates.b200.cost.node", 430000}, {"failures.scale", 1}};
  int flips = 0;
  for (const Json& line : result["sensitivity"]) {
    const std::string key = line["key"];
    if (key == "step.time_s") continue;
    const std::string path = key.starts_with("candidates") ? key : "work.pretrain." + key;
    const std::string value = line.contains("value")
                                  ? line["value"].get<std::string>()
                                  : fmt::format("{}", written.at(key) * at(line, "factor"));
    const Json by_hand = plan_with(given, {fmt::format("{}={}", path, value)});
    EXPECT_EQ(by_hand["best"], line["best"]) << line["text"];
    EXPECT_THAT(at(line, "total_usd"), within(0.06, at(by_hand, "results.0.total_usd"))) << line["text"];
    flips += by_hand["best"] != best ? 1 : 0;
  }
  EXPECT_GE(flips, 1);
}

TEST(Plan, TheMarginOfTheStepIsTrueByHand) {
  const auto with_steps = [](double of_fast) {
    return plan_with(two_quotes,
                     {"work.pretrain={gpus: 8, count: 3000, training: {global_batch: 64, tokens: 2B}}",
                      fmt::format("work.pretrain.step_time={{h100: 2s, b200: {}s}}", of_fast)});
  };
  const Json result = with_steps(0.8);
  ASSERT_EQ(result["best"], "b200");
  EXPECT_DOUBLE_EQ(at(result, "results.0.work.0.step_time_s"), 0.8);
  const double factor = factor_of("step.time_s", result);
  EXPECT_EQ(with_steps(0.8 * (factor + 0.01))["best"], "h100");
  EXPECT_EQ(with_steps(0.8 * (factor - 0.02))["best"], "b200");
}

TEST(Plan, OwningIsPaidToTheDeadlineAndRentOnlyForTheWork) {
  const Json result = plan_of(
      {"limits.deadline=100d", "work.pretrain.failures=none",
       "candidates={h100: {nodes: 128}, rented: {gpu: h100-sxm, nodes: 128, cost: {gpu_hour: 2.5}}}"});
  ASSERT_EQ(result["best"], "rented");
  const Json& rented = result["results"][0];
  const double hours = at(rented, "time_s.mean") / 3600;
  const double store = at(rented, "storage.capacity_bytes") / std::exp2(40) * 72 * hours / 730.5;
  EXPECT_THAT(at(rented, "total_usd"), within(1e-9, 1024 * 2.5 * hours + store));
  const Json& owned = result["results"][1];
  EXPECT_THAT(at(owned, "parts_usd.support"), within(1e-9, 0.03 * at(owned, "capex_usd") * 100 / 365.25));
  EXPECT_THAT(at(owned, "total_usd"), within(1e-9, sum_of(owned["parts_usd"])));
}

TEST(Plan, ItsTimeIsTheSumOfItsWorkAndItsLeadTime) {
  const Json best = plan_of({"candidates.h100={nodes: 128, lead_time: 3d}", "limits.deadline=40d",
                             "work.tuning={model: llama3-8b, training: {sequence_length: 4096, global_batch: "
                             "64, tokens: 40B}, gpus: 8}"})["results"][0];
  EXPECT_THAT(at(best, "time_s.mean"), within(1e-9, 3 * 86400 + at(best, "work.0.cluster_time_s") +
                                                        at(best, "work.1.cluster_time_s")));
}

TEST(Plan, ALeadTimeLeavesLessOfTheDeadline) {
  EXPECT_EQ(plan_of({"candidates.h100.lead_time=5d", "limits.deadline=15d"})["results"][0]["nodes"],
            plan_of()["results"][0]["nodes"]);
  EXPECT_EQ(plan_of({"candidates.h100.lead_time=11d"})["results"][0]["broken_limits"],
            Json::array({"deadline"}));
}

TEST(Plan, EveryQuotePaysForTheSameHoldAndNoRentedOneForTheSitesPower) {
  const auto total_with = [](const std::string& lead_time) {
    const Json result =
        plan_of({"candidates.h100={nodes: 160, cost: {gpu_hour: 2}, lead_time: " + lead_time + "}",
                 "work.serving={gpus: 64, duration: 100d}", "limits={deadline: 100d, power: 1kW}"});
    EXPECT_EQ(result["best"], "h100");
    return at(result, "results.0.total_usd");
  };
  EXPECT_DOUBLE_EQ(total_with("50d"), total_with("0"));
}

TEST(Plan, ARentedClusterGrowsWhereThatCostsLess) {
  const auto best_of = [](const std::string& nodes) {
    return plan_of({"limits=null", "candidates.h100={cost: {gpu_hour: 2}, nodes: " + nodes + "}",
                    "work.pretrain.training.tokens=100B", "work.pretrain.failures=llama3"})["results"][0];
  };
  for (const char* nodes : {"4", "8", "16"})
    EXPECT_LT(at(best_of("null"), "total_usd"), 1.02 * at(best_of(nodes), "total_usd")) << nodes;
}

TEST(Plan, HeldGpusComeOnTop) {
  const double alone = at(plan_of(), "results.0.gpus");
  EXPECT_NEAR(at(plan_of({"work.serving={gpus: 256, duration: 365d}"}), "results.0.gpus"), alone + 256, 32);
  // Held for a tenth of the time, they take about a tenth as many.
  EXPECT_NEAR(at(plan_of({"work.serving={gpus: 320, duration: 1d}"}), "results.0.gpus"), alone + 32, 32);
}

TEST(Plan, ItsFailuresAndRecoveryReachAllWorkThatHasNoneOfItsOwn) {
  const PlanFile file(yaml(small_plan, {"work.other={model: llama3-8b, training: {sequence_length: 128, "
                                        "global_batch: 64, steps: 1}, recovery: {detect: 7s}}",
                                        "recovery={detect: 5s, restart: 9s}", "failures=none"}));
  const Plan plan = load_plan(file);
  EXPECT_EQ(plan.load({0, 0, 4}).scenario.recovery.detect, Seconds(5));
  const Scenario other = plan.load({0, 1, 4}).scenario;
  EXPECT_EQ(other.recovery.detect, Seconds(7));
  EXPECT_EQ(other.recovery.restart, Delay{Seconds(9)});
  EXPECT_TRUE(other.failures.causes.empty());
}

TEST(Plan, BuysAFasterStoreWhereCheckpointsGainFromIt) {
  const auto store_for = [](const Sets& changes) {
    return plan_with({"candidates.h100.nodes=256", "work.pretrain.model={base: llama3-70b, layers: 80}"},
                     changes)["results"][0]["storage"];
  };
  const double usual = at(store_for({}), "bytes_per_s");
  EXPECT_GT(at(store_for({"work.pretrain.failures.scale=10"}), "bytes_per_s"), usual);
  EXPECT_LT(at(store_for({"candidates.h100.cost.storage=100000"}), "bytes_per_s"), usual);
  EXPECT_TRUE(store_for({"candidates.h100.storage.write_bandwidth=1TB/s"})["bytes_per_s"].is_null());
}

TEST(Plan, SmallWorkMeetsTheSitesAndTheSlowLinksOfItsCluster) {
  const auto time_on = [](int nodes, const std::string& more) {
    return at(
        plan_of(
            {"work.pretrain={gpus: 32, count: 2, failures: none, training: {global_batch: 32, tokens: 1B}}",
             fmt::format("candidates.h100={{nodes: {}, {}}}", nodes, more)}),
        "results.0.time_s.mean");
  };
  const std::string sites = "sites: {count: 2, distance: 1000km, bandwidth: 100Gbps}";
  const std::string slow = "fabric: {degraded_links: [{tier: nic, node: 0, count: 8, speed: 5%}]}";
  EXPECT_GT(time_on(4, sites), 1.2 * time_on(4, ""));
  EXPECT_GT(time_on(4, slow), 1.2 * time_on(4, ""));
  EXPECT_THAT(time_on(8, sites), within(1e-9, time_on(8, "")));
  EXPECT_GT(time_on(8, slow), 1.1 * time_on(8, ""));
}

TEST(Plan, ChoosesABatchThatLetsThePipelineInterleave) {
  const PlanFile file(yaml(small_plan, {"candidates.h100.nodes=205", "work.pretrain.model=null",
                                        "work.pretrain.model=llama3-405b", "work.pretrain.failures=none"}));
  const Plan plan = load_plan(file);
  DesignBuilder builder(plan, 0, 0);
  const PlannedDesign design = builder.built(205, {}, {.jobs = 2});
  Scenario scenario = plan.load(design.sized(0)).scenario;
  scenario.main().job.training.global_batch = design.work[0].global_batch;
  const ScreenedLayout searched = search_layouts({scenario, scenario.main()}, 1, {.jobs = 2}).best();
  EXPECT_LT(design.work[0].step, 1.01 * searched.score());
}

TEST(Plan, NamesNoWinnerWhereATimeForEachSampleHidesTheGpu) {
  const Json result = plan_with(two_quotes, {"work.pretrain=null", "limits.deadline=1h",
                                             "work.typed={model: {parameters: 1B, time_per_sample: 5ms}, "
                                             "training: {global_batch: 512, steps: 1000}}"});
  EXPECT_TRUE(result["best"].is_null());
  EXPECT_THAT(result["reason"].get<std::string>(), HasSubstr("time_per_sample hides"));
}

TEST(Plan, RefusesMistakesAndWhatIsTooLarge) {
  EXPECT_THAT(plan_refusal({"candidates.h100.nodes=16385"}), HasSubstr("limit of 131,072"));
  EXPECT_THAT(plan_refusal({"work.pretrain.step_time={h100: 1s}"}), HasSubstr("Add gpus"));
  EXPECT_THAT(plan_refusal({"work.pretrain={gpus: 8, step_time: {h10: 1s}}"}),
              HasSubstr("Did you mean h100"));
  EXPECT_THAT(plan_refusal({"work.serving={duration: 1d}"}), HasSubstr("gpus"));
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
    const double least = std::max<double>(needed, fitting);
    RC_ASSERT(found.value_or(0) >= least);
    RC_ASSERT(found.value_or(0) <= (least <= 200 ? least : 1.01 * least));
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
  const std::vector<Draws> factors = draw_step_factors(pair);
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
