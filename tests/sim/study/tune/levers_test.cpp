#include "sim/study/decision/compare/compare.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

const std::string job_to_improve =
    "platform: {gpu: h100-sxm, nodes: 64, cost: {gpu_hour: 2}}\n"
    "model: llama3-8b\n"
    "training: {sequence_length: 4096, global_batch: 512, steps: 4e6}\n"
    "parallelism: {tensor: 2}\n"
    "recovery: {spares: 1}\n"
    "simulation: {replicas: 100}\n";

TEST(Levers, EachIsWhatRunGivesWithItsSettings) {
  const Json written = run_of(job_to_improve);
  const Json result = printed(tuned(yaml(job_to_improve)));
  EXPECT_THAT(at(result, "baseline.goodput.mean"), within(1e-9, at(written, "run.goodput.mean")));
  std::vector<std::string> names;
  double better = std::numeric_limits<double>::infinity();
  for (const Json& lever : result["levers"]) {
    names.push_back(lever["name"]);
    const Json changed = run_of(job_to_improve, lever["set"]);
    EXPECT_NEAR(at(lever, "goodput"), at(changed, "run.goodput.mean"), 1e-3) << names.back();
    // The rent of the 520 GPUs that are paid for now, over the time that it saves.
    const double hours = (at(written, "run.wall_time_s.mean") - at(changed, "run.wall_time_s.mean")) / 3600;
    EXPECT_NEAR(at(lever, "usd_saved"), 2 * 520 * hours, 1e-3 * at(written, "cost.run_usd")) << names.back();
    EXPECT_LE(at(lever, "usd_saved"), std::exchange(better, at(lever, "usd_saved")));
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"faster restart", "faster detection", "copies in memory",
                                            "faster store", "more spares", "fewer faults", "healing"}));
}

TEST(Levers, PutFirstWhatHoldsTheJobBack) {
  for (const auto& [change, lever] : {std::pair{"recovery.restart=5h", "faster restart"},
                                      {"recovery={spares: 0, policy: wait}", "more spares"},
                                      {"checkpoint.interval=5d", "a better interval"}}) {
    const TuneResult result =
        tuned(yaml(measured_job, {change, "training.duration=60d", "simulation.replicas=30"}));
    const auto is_a_cure = [](const Lever& each) {
      return each.name != "healing" && each.name != "copies in memory";
    };
    EXPECT_EQ(std::ranges::find_if(result.levers, is_a_cure)->name, lever) << change;
  }
}

TEST(Tune, PricesSparesAsCompareDoes) {
  const Tree tree = yaml(
      measured_job, {"platform.nodes=128", "training={duration: null, steps: 1e6}", "failures={job_mtbf: 2d}",
                     "recovery={policy: wait, spares: 0}", "checkpoint.interval=auto"});
  const Json result = printed(tuned(tree, {{}, {parse_spares("0"), parse_spares("4")}}));
  const Grid grid({"recovery.spares=0,4"}, 2);
  const std::vector<ComparedRun> designs = compare_study(1, grid, points_of(tree, grid), {.jobs = 2}).designs;
  EXPECT_THAT(at(result, "results.0.goodput.mean"), within(0.05, designs[0].run.goodput.mean));
  EXPECT_THAT(at(result, "results.1.usd_saved"), within(0.05, (designs[0].price - designs[1].price).value()));
}

TEST(Compare, IdleTimeDoesNotMakeADesignTheCheapest) {
  const Grid grid({"failures.scale=1,4"}, 2);
  const Tree tree =
      yaml(job_to_improve, {"platform.cost=null", "training.steps=2000", "checkpoint.interval=never"});
  const CompareResult result = compare_study(1, grid, points_of(tree, grid), {.jobs = 2});
  EXPECT_NEAR(result.rankings[Goal::cheapest].odds[0], result.rankings[Goal::fastest].odds[0], 0.02);
}

TEST(Compare, WarnsThatMeasuredSavesHideTheStore) {
  const Grid grid({"platform.storage.write_bandwidth=0.1GB/s,2TB/s"}, 2);
  const Tree tree = yaml(job_to_improve, {"checkpoint.durable_after=51s", "recovery.load=129s"});
  const Json result = printed(compare_study(1, grid, points_of(tree, grid), {.jobs = 2}));
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("a measured save or load time is pinned"));
  EXPECT_EQ(result["verdict"]["fastest"], "write_bandwidth=2TB/s");
}

}  // namespace
}  // namespace trainsim
