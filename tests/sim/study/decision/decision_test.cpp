#include <fmt/format.h>

#include "sim/formats/logs/logs.hpp"
#include "sim/formats/scenario/readers.hpp"
#include "sim/library/load.hpp"
#include "sim/study/calibrate/calibrate.hpp"
#include "sim/study/collective/collective.hpp"
#include "sim/study/decision/compare/compare.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/study/tune/tune.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

Json compare_of(const std::vector<std::string>& assignments, const std::string& vary,
                const std::string& job = small_job) {
  const Grid grid({vary}, 9);
  return printed(compare_study(1, grid, points_of(yaml(job, assignments), grid), {.jobs = 2}));
}

Json tune_of(const Tree& tree, const TuneChoices& choices) { return printed(tuned(tree, choices)); }

TEST(Compare, NamesTheWinnerThePartAndTheTier) {
  const Json verdict = compare_of({"platform={nodes: 16, cost: {gpu_hour: 2}, fabric: {nodes_per_leaf: 2}}",
                                   "parallelism={tensor: 8, sharding: zero3}"},
                                  "platform.fabric.oversubscription=16,1")["verdict"];
  EXPECT_EQ(verdict["fastest"], "oversubscription=1");
  EXPECT_THAT(verdict["pairs"][0]["text"].get<std::string>(),
              testing::AllOf(HasSubstr("data-parallel traffic"), HasSubstr("spine links are full")));
}

TEST(Compare, AFabricThatOnlyAddsTimeLosesInEveryDraw) {
  const Json result = compare_of({"platform.nodes=64", "model=mixtral-8x7b", "training.global_batch=512",
                                  "parallelism={tensor: 1, sharding: zero3, placement: random}"},
                                 "platform.fabric.oversubscription=1,4");
  EXPECT_EQ(result["verdict"]["fastest"], "oversubscription=1");
  EXPECT_EQ(result["verdict"]["cheapest"], "oversubscription=1");
  EXPECT_THAT(result["verdict"]["pairs"][0]["text"].get<std::string>(), HasSubstr("only adds time"));
}

TEST(Compare, AtTheBreakEvenPriceNeitherIsCheaper) {
  const auto pair_at = [](double price) {
    return compare_of(
        {},
        fmt::format(
            "platform={{gpu: a100-80gb, cost: {{gpu_hour: 1}}}},{{gpu: h100-sxm, cost: {{gpu_hour: {}}}}}",
            price))["verdict"]["pairs"][0];
  };
  const Json pair = pair_at(9);
  EXPECT_THAT(pair["text"].get<std::string>(),
              testing::ContainsRegex("is \\$.* cheaper and is .* days slower .* because"));
  EXPECT_NEAR(at(pair_at(at(pair, "break_even.usd")), "cheaper_usd"), 0, 0.01);
}

TEST(Compare, TakesAsLongAsTheRunDoesEvenWithALongTail) {
  const Json result = compare_of({"training.steps=1e6", "failures.job_mtbf=10d", "recovery.spares=0"},
                                 "recovery.restart=1min,9min", measured_job);
  for (const Json& design : result["results"])
    EXPECT_THAT(at(design, "equal_work.time_s"), within(1e-9, at(design, "run.wall_time_s.mean")));
}

TEST(Compare, GivesSharesWhereTheStepsDoDifferentWork) {
  const Json result = compare_of({"parallelism.pipeline=2"}, "training.global_batch=64,512");
  EXPECT_THAT(result["verdict"]["pairs"][0]["text"].get<std::string>(),
              testing::ContainsRegex("bubble takes [0-9.]+% of its step against [0-9.]+%\\."));
}

TEST(Facility, GpusLeftOverInTheJobsNodesAreNoSpares) {
  EXPECT_EQ(run_of(small_job,
                   {"parallelism.data=13", "training.global_batch=13", "recovery.spares=1"})["gpus"]["total"],
            40);
}

TEST(Run, GpipeKeepsEveryMicroBatchsLogits) {
  const auto last_stage = [](const std::string& schedule) {
    return at(run_of(small_job, {"parallelism={tensor: 1, pipeline: 2, data: 2, schedule: " + schedule + "}",
                                 "training.recompute=full"}),
              "memory.stages.1.activations_bytes");
  };
  EXPECT_GT(last_stage("gpipe") - last_stage("1f1b"), 31 * 4 * 4096 * 128256.0);
}

TEST(Run, TiedEmbeddingsAreSynchronisedOnce) {
  const auto bytes_per_parameter = [](const std::string& tied) {
    const Json run = run_of(small_job, {"parallelism.tensor=1", "model.tied_embeddings=" + tied});
    return at(run, "network.tiers.nic.bytes") / at(run, "model.parameters");
  };
  EXPECT_THAT(bytes_per_parameter("true"), within(1e-4, bytes_per_parameter("false")));
}

TEST(Facility, ALowerPowerLimitDrawsLess) {
  EXPECT_DOUBLE_EQ(at(run_of(small_job, {"platform.gpu.max_power=400W"}), "power.rack_w"),
                   4 * (10'000 - 8 * 300));
}

TEST(Compare, SaysWhenItIsTooCloseToCall) {
  const Json result = compare_of({"parallelism.placement=random"}, "platform.fabric.paths_per_flow=4,5");
  EXPECT_THAT(result["verdict"]["summary"].get<std::string>(), HasSubstr("too close to call"));
  EXPECT_EQ(result["results"][0]["step"]["draws_s"].size(), 5);
}

TEST(Compare, ALayoutThatDoesNotFitNeverWins) {
  const Json result = compare_of({"platform.gpu.memory=28GB"}, "training.recompute=none,full");
  ASSERT_EQ(result["results"][0]["memory"]["fits"], false);
  EXPECT_EQ(result["verdict"]["fastest"], "recompute=full");
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("with --set parallelism.sharding=zero3"));
}

const std::string purchase =
    "platform: {gpu: h100-sxm, nodes: 64}\n"
    "model: llama3-70b\n"
    "training: {sequence_length: 8192, global_batch: 512, tokens: 1T}\n"
    "parallelism: {tensor: 8, pipeline: 4, virtual_stages: 5}\n"
    "recovery: {spares: 2}\n"
    "simulation: {replicas: 100}\n";

TEST(Compare, ADesignThatBreaksALimitNeverWins) {
  const Json result = compare_of(
      {"failures=llama3", "recovery.spares=5%", "training.deadline=30d", "platform.power.limit=1MW"},
      "platform.nodes=32,64,128", purchase);
  EXPECT_EQ(result["verdict"]["fastest"], "nodes=64");
  EXPECT_EQ(result["verdict"]["cheapest"], "nodes=64");
  EXPECT_EQ(result["results"][0]["broken_limits"], Json::array({"deadline"}));
  EXPECT_EQ(result["results"][2]["broken_limits"], Json::array({"power"}));
  EXPECT_EQ(result["results"][1]["win_probability"], 1);
}

TEST(Compare, CallsACertainDifferenceHoweverSmall) {
  EXPECT_EQ(compare_of({}, "platform.cost.node=250000,249999", purchase)["verdict"]["cheapest"],
            "node=249999");
  EXPECT_EQ(compare_of({}, "recovery.restart=60min,1min", purchase)["verdict"]["fastest"], "restart=1min");
}

TEST(Compare, TheErrorDoesNotCancelBetweenLayouts) {
  const Json verdict = compare_of({}, "parallelism.virtual_stages=5,10", purchase)["verdict"];
  EXPECT_GT(at(verdict, "pairs.0.slower_s"), 0);
  EXPECT_TRUE(verdict["fastest"].is_null());
}

TEST(Compare, PricesTheSameWorkInAnyOrder) {
  const auto tokens = [](const char* vary) {
    return compare_of({"training.duration=54d"}, vary, purchase)["verdict"]["tokens"];
  };
  EXPECT_EQ(tokens("recovery.spares=0,2%"), tokens("recovery.spares=2%,0"));
}

TEST(Compare, PointsOutAPinnedLayoutThatHurtsOneDesign) {
  const Json result =
      compare_of({"parallelism={tensor: 1, sharding: zero3}"}, "platform.nic.bandwidth=10Gbps,400Gbps");
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("bandwidth=10Gbps: its pinned layout"));
}

TEST(Vary, TakesRanges) {
  EXPECT_THAT(split_list("1..3,8"), testing::ElementsAre("1", "2", "3", "8"));
  EXPECT_THAT(split_list("0%..1%:0.5%"), testing::ElementsAre("0%", "0.5%", "1%"));
  EXPECT_THAT(split_list("0.1..0.3:0.1,../a.yaml"), testing::ElementsAre("0.1", "0.2", "0.3", "../a.yaml"));
  for (const char* wrong : {"8..1", "1min..1h", "1..2:0", "1..999999999"})
    EXPECT_THAT(refusal([&] { split_list(wrong); }), HasSubstr("range")) << wrong;
}

TEST(Compare, WarnsOfAKeyThatChangesNothing) {
  EXPECT_THAT(compare_of({}, "platform.fabric.paths_per_flow=1,4")["warnings"].dump(),
              HasSubstr("changes nothing"));
  EXPECT_EQ(compare_of({}, "platform.nodes=2,4")["warnings"].dump(), "[]");
}

TEST(Compare, NamesNoWinnerWhereAnInputHidesTheDifference) {
  const std::vector<std::tuple<Sets, std::string, std::string>> cases{
      {{"training.step_time=9s"}, "platform.nic.bandwidth=200Gbps,400Gbps", "step_time is pinned"},
      {{"training.step_time=9s"}, "platform.gpu=h100-sxm,b200", "step_time is pinned"},
      {{"model=null", "model={parameters: 1B, time_per_sample: 5ms}", "training.sequence_length=null",
        "parallelism.tensor=1"},
       "platform.gpu=h100-sxm,b200",
       "time_per_sample"},
      {{"failures=llama3", "checkpoint={mode: sync, stall: 5min}", "recovery.load=5min"},
       "platform.storage.write_bandwidth=100GB/s,1TB/s",
       "save or load time is pinned"}};
  for (const auto& [changes, vary, why] : cases) {
    const Json result = compare_of(changes, vary);
    EXPECT_TRUE(result["verdict"]["cheapest"].is_null() && result["verdict"]["fastest"].is_null()) << vary;
    EXPECT_TRUE(result["results"][0]["win_probability"].is_null());
    EXPECT_THAT(result["verdict"]["summary"].get<std::string>(), HasSubstr(why));
  }
  EXPECT_EQ(compare_of({"training.step_time=9s"}, "platform.cost.node=1,200000")["verdict"]["cheapest"],
            "node=1");
  EXPECT_EQ(compare_of({}, "training.step_time=9s,8s")["verdict"]["fastest"], "step_time=8s");
}

TEST(Compare, AClusterTiesWithItselfWhateverItsWrittenWork) {
  for (const char* vary : {"training.tokens=100B,1T", "training={tokens: null, duration: 3d},{tokens: 1T}"}) {
    const Json result = compare_of({"recovery.spares=null"}, vary, purchase);
    EXPECT_EQ(result["results"][0]["equal_work"], result["results"][1]["equal_work"]) << vary;
    EXPECT_EQ(result["results"][0]["win_probability"], 0.5);
  }
}

TEST(Compare, TheWordsFollowTheOdds) {
  for (const char* vary :
       {"platform.gpu=h100-sxm,h200-sxm", "platform.gpu=h100-sxm,b200", "parallelism.virtual_stages=5,10",
        "platform.fabric.oversubscription=1,2", "simulation.seed=1,2"}) {
    const Json result = compare_of({}, vary, purchase);
    for (const auto& [winner, odds] :
         {std::pair{"fastest", "fastest_probability"}, {"cheapest", "win_probability"}}) {
      const double best = std::max(at(result["results"][0], odds), at(result["results"][1], odds));
      EXPECT_EQ(result["verdict"][winner].is_null(), best < 0.95) << vary;
    }
  }
  // The model's error is several times the gap, so the two may be far apart.
  EXPECT_THAT(compare_of({}, "parallelism.virtual_stages=5,10", purchase)["verdict"].dump(),
              testing::Not(HasSubstr("about the same")));
  EXPECT_THAT(compare_of({"failures=none"}, "simulation.seed=1,2", purchase)["verdict"].dump(),
              HasSubstr("about the same"));
}

TEST(Compare, AsksForTheSameConfidenceAsAPlan) {
  const Json run = run_of(purchase);
  const auto is_feasible = [&](const char* percentile) {
    const std::string deadline =
        fmt::format("training.deadline={}s", 1.01 * at(run, std::string("run.finish_s.") + percentile));
    return compare_of({deadline}, "platform.cost.node=1,2", purchase)["results"][0]["feasible"];
  };
  EXPECT_EQ(is_feasible("p50"), false);
  EXPECT_EQ(is_feasible("p95"), true);
}

TEST(Compare, WarnsOfAPinnedValue) {
  EXPECT_THAT(compare_of({"failures.job_mtbf=9h"}, "platform.nodes=2,4")["warnings"].dump(),
              HasSubstr("job_mtbf is pinned"));
  EXPECT_THAT(compare_of({"training.step_time=9s"}, "recovery.restart=1min,2min")["warnings"].dump(),
              testing::Not(HasSubstr("pinned")));
}

TEST(Tune, FindsTheExactOptimum) {
  for (const auto& [mtbf, save] : {std::pair{44640.0, 30.0}, {1824.4, 60.0}, {6490.4, 300.0}}) {
    const Tree tree =
        yaml(measured_job, {fmt::format("failures.job_mtbf={}s", mtbf),
                            fmt::format("checkpoint.stall={}s", save), "training.duration=20d"});
    const Json options = tune_of(tree, {{Delay{10 * minute}, Delay{3 * minute}}, {}})["results"];
    const auto exact = [mtbf = mtbf, save = save](Seconds interval) {
      return exact_goodput(Seconds(mtbf), interval, Seconds(save), 10 * minute);
    };
    EXPECT_THAT(exact(Seconds(at(options[0], "best_interval_s"))),
                within(0.001, exact(optimal_interval(Seconds(mtbf), Seconds(save)))));
    EXPECT_DOUBLE_EQ(at(options[0], "young_daly_interval_s"), std::sqrt(2 * mtbf * save));
    EXPECT_GT(at(options[1], "gpu_hours_saved"), at(options[0], "gpu_hours_saved"));
  }
}

/// Simulates every layout that fits, with no pruning.
Seconds exhaustive_optimum(const Scenario& scenario) {
  const SearchRequest request(scenario, scenario.main());
  const std::vector<ScreenedLayout> all = screen_layouts(request, std::numeric_limits<int>::max()).fitting;
  return std::ranges::min(engine::map_in_workers(std::ssize(all), 2, [&](int index) {
    return simulate_step(request.with(all[index])).time * all[index].handicap;
  }));
}

TEST(Tune, CountsSavingsFromSparesThatArePaidFor) {
  const Json result =
      tune_of(yaml(measured_job, {"training.duration=20d", "recovery={repair: 1d, policy: wait}"}),
              {{}, {parse_spares("0"), parse_spares("20")}});
  EXPECT_EQ(result["baseline"]["spares"], 20);
  EXPECT_LT(at(result["results"][0], "gpu_hours_saved"), 0);
  EXPECT_NEAR(at(result["results"][1], "gpu_hours_saved"), 0, 0.002 * at(result, "baseline.gpu_hours"));
}

TEST(Search, FindsTheExhaustiveOptimum) {
  for (const char* change :
       {"platform.gpu.memory=16GB", "platform.nic.bandwidth=25Gbps", "model.moe={experts: 2, top_k: 1}"}) {
    const Scenario scenario =
        scenario_of(small_job, {"platform={nodes: 3, gpus_per_node: 2}", "model={base: llama3-8b, layers: 4}",
                                "training.global_batch=6", "parallelism=auto", change});
    const SearchOutcome found = search_layouts({scenario, scenario.main()}, 1, {.jobs = 2});
    EXPECT_TRUE(found.is_proven);
    EXPECT_EQ(found.fastest[0].score(), exhaustive_optimum(scenario)) << change;
  }
}

TEST(Search, IsNotMisledByAPipelineWithOneMicroBatch) {
  const Scenario scenario = scenario_of(
      small_job, {"parallelism={base: auto, tensor: 1, context: 1, pipeline: 4, data: 8, virtual_stages: 8}",
                  "training={global_batch: 8, micro_batch: 1}"});
  const ScreenedLayout best = search_layouts({scenario, scenario.main()}, 1, {}).fastest[0];
  EXPECT_GT(best.bound.time / best.simulated, 0.8);
}

TEST(Search, LeavesGpusIdleWhereThatWins) {
  const Json result = run_of(
      small_job, {"platform={gpu: gb200, nodes: 17}", "parallelism=auto", "training.global_batch=256"});
  EXPECT_EQ(std::pair(result["gpus"]["working"], result["gpus"]["idle"]), std::pair(Json(64), Json(4)));
}

TEST(Facility, ChargesForSparesAndIdleGpusAndWarnsPastTheLimit) {
  const Json result = run_of(small_job, {"platform={nodes: 5, cost: {gpu_hour: 2}, power: {limit: 20kW}}",
                                         "parallelism.data=16", "recovery.spares=2"});
  EXPECT_DOUBLE_EQ(at(result, "cost.run_usd"), 48 * 2 * 30 * 24);
  EXPECT_THAT(at(result, "power.energy_kwh"), within(0.001, at(result, "power.facility_w") / 1000 * 30 * 24));
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("past the site's limit"));
}

TEST(KnownError, IsStatedAndAllowsForExtrapolationWithoutAWarning) {
  const Json usual = run_of(small_job);
  EXPECT_THAT(at(usual, "accuracy.mean_error"), testing::AllOf(testing::Gt(0.01), testing::Lt(0.1)));
  EXPECT_TRUE(usual["warnings"].empty());
  const Json far = run_of(small_job, {"training.optimizer=muon"});
  EXPECT_THAT(far["accuracy"]["extrapolating"].dump(), HasSubstr("Muon"));
  EXPECT_TRUE(far["warnings"].empty());
  EXPECT_GT(at(far, "accuracy.step_time_s.p95") / at(far, "step.time_s"),
            at(usual, "accuracy.step_time_s.p95") / at(usual, "step.time_s"));
}

TEST(Calibrate, RecoversTheLinkAndTheKernels) {
  const std::string folder = in_project("scenarios/own-cluster/");
  const Tree tree = load_scenario_tree(folder + "llama3-8b.yaml");
  Measurements measurements{{}, {load_nccl_log(folder + "all_reduce.log")}, {}};
  add_logged_run(measurements, tree, folder + "train.log");
  const Json result = printed(calibrate_study(load_scenario(tree), measurements, {}));
  std::vector<std::string> fitted;
  for (const Json& entry : result["fitted"])
    fitted.push_back(entry["key"].get<std::string>() + "=" + entry["after"].get<std::string>());
  const LoadedScenario calibrated = load_scenario(with_assignments(tree, fitted));
  EXPECT_THAT(calibrated.scenario.platform->network.efficiency, within(0.01, 40.0 / 50));
  EXPECT_THAT(run_study(calibrated, {}).step.time.value(), within(0.005, 3.5));
  fitted.emplace_back("platform.nodes=16");
  EXPECT_THAT(run_study(load_scenario(with_assignments(tree, fitted)), {}).step.time.value(),
              within(0.08, 3.5 / 2));
}

/// Fits `small_job` to logs of it with other layouts, whose times are those of a profile with `truth`.
Json calibrated(const std::vector<std::pair<Sets, std::string>>& logs, const std::string& truth) {
  const Scratch scratch;
  Measurements measurements;
  for (auto [changes, arguments] : logs) {
    changes.push_back("training.software=" + truth);
    const std::string report =
        fmt::format("elapsed time per iteration (s): {}\n", at(run_of(small_job, changes), "step.time_s"));
    add_logged_run(measurements, yaml(small_job),
                   scratch.write("x.log", arguments.append(report).append(report)));
  }
  Json result = printed(calibrate_study(load_scenario(yaml(small_job)), measurements, {.jobs = 2}));
  for (const Json& each : Json(result["fitted"]))
    result["after"][each["key"].get<std::string>().substr(18)] = std::stod(each["after"].get<std::string>());
  return result;
}

TEST(Calibrate, TakesTheLogsSettingsAndDoesNotBlameTheKernels) {
  const Json result =
      calibrated({{{"training.recompute=full"}, "checkpoint_activations ... True\n"}}, "megatron-2025");
  EXPECT_THAT(at(result, "after.gemm_efficiency"),
              within(0.005, scenario_of(small_job).main().job.training.software.gemm_efficiency));
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("checkpoint_activations"));
}

TEST(Calibrate, FitsOnlyWhatTheRunsTellApart) {
  const std::pair<Sets, std::string> launch_bound{{"training.sequence_length=128"}, "seq_length ... 128\n"};
  const Software usual = scenario_of(small_job).main().job.training.software;
  const std::string truth = fmt::format(
      "{{gemm_efficiency: {}, attention_efficiency: {}, memory_passes: {}, launch_overhead: {}s, "
      "batch_overhead: {}s}}",
      usual.gemm_efficiency / 1.25, usual.attention_efficiency / 1.25, usual.memory_passes * 1.25,
      usual.launch_overhead.value() * 1.5, usual.batch_overhead.value() * 1.5);
  const Json one = calibrated({launch_bound}, truth);
  EXPECT_FALSE(one["after"].contains("gemm_efficiency"));
  EXPECT_THAT(one["warnings"].dump(), HasSubstr("cannot tell kernel speed"));
  const Json both =
      calibrated({launch_bound, {{"training.sequence_length=16384"}, "seq_length ... 16384\n"}}, truth);
  EXPECT_THAT(at(both, "after.gemm_efficiency"), within(0.01, usual.gemm_efficiency / 1.25));
  EXPECT_THAT(at(both, "after.launch_overhead"), within(0.02, 1.5 * (usual.launch_overhead / microsecond)));
}

TEST(Search, TriesOnlyWhatTheFrameworkCanRun) {
  for (const Framework framework : all_of<Framework>()) {
    const Scenario scenario = scenario_of(small_job, {"platform.gpu.memory=24GB"});
    SearchRequest request(scenario, scenario.main());
    request.framework = framework;
    for (const ScreenedLayout& found : search_layouts(request, 5, {.jobs = 2}).fastest)
      EXPECT_FALSE(find_obstacle(framework, request.with(found).job)) << found.in_words();
  }
}

TEST(Check, PassesAHealthyClusterAndFailsASlowOne) {
  const auto passes = [](const std::string& nic) {
    return check_study(platform_of("{gpu: h100-sxm, nodes: 2}", {"nic.bandwidth=" + nic}), {}, {},
                       load_nccl_log(in_project("scenarios/own-cluster/all_reduce.log")), 0.2)
        .passes();
  };
  EXPECT_EQ(passes("340Gbps"), true);
  EXPECT_EQ(passes("500Gbps"), false);
}

TEST(Check, PassesANodeAtItsPublishedBandwidth) {
  // Eight H100s reach a bus bandwidth of about 475 GB/s in a large all-reduce.
  std::string log = "# Collective test starting: all_reduce_perf\n";
  for (int rank = 0; rank < 8; ++rank)
    log += fmt::format("#  Rank {0} Group 0 Pid 1 on gpu01 device {0} [0x1b] NVIDIA H100 80GB HBM3\n", rank);
  log += "8589934592 2147483648 float sum -1 31647 271.43 475.00 0 31647 271.43 475.00 0\n";
  const Scratch scratch;
  EXPECT_TRUE(check_study(platform_of("{gpu: h100-sxm, nodes: 10}"), {}, {},
                          load_nccl_log(scratch.write("a.log", log)), 0.2)
                  .passes());
}

}  // namespace
}  // namespace trainsim
