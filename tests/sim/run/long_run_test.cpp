#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "tests/studies.hpp"

namespace trainsim {
namespace {

Json run_with(const std::vector<std::string>& assignments) {
  return run_of(measured_job, assignments)["run"];
}
Json run_with_cause(const std::string& cause, std::vector<std::string> assignments = {}) {
  assignments.insert(assignments.begin(), {"failures.job_mtbf=null", "failures.causes.only={" + cause + "}"});
  return run_with(assignments);
}
double per_fault(const Json& run, const std::string& part) {
  return at(run, "breakdown_s." + part) / (at(run, "faults.mean") + at(run, "planned_stops.mean"));
}

TEST(LongRun, MatchesTheExactGoodput) {
  for (const auto& [mtbf, interval, save, recovery, exact] : {std::tuple{44640.0, 1640, 30, 600, 0.95091},
                                                              {6490.4, 3600, 300, 300, 0.64294},
                                                              {1824.4, 468, 60, 600, 0.55007}}) {
    const Json run = run_with({fmt::format("failures.job_mtbf={}s", mtbf),
                               fmt::format("checkpoint={{interval: {}s, stall: {}s}}", interval, save),
                               fmt::format("recovery.restart={}s", recovery)});
    EXPECT_THAT(at(run, "goodput.mean"), within(0.003, exact));
  }
}

TEST(LongRun, WaitsForSparesAsThePoissonTailSays) {
  for (const auto& [spares, tail] : {std::pair{16, 0.386}, {20, 0.107}, {24, 0.016}}) {
    const Json run =
        run_with({"platform.nodes=2048", "failures.job_mtbf=11135s", "training.duration=1000d",
                  fmt::format("recovery={{restart: 0, repair: 2d, policy: wait, spares: {}}}", spares)});
    EXPECT_NEAR(at(run, "breakdown_s.waiting_for_nodes") / at(run, "wall_time_s.mean"), tail, 0.005);
  }
}

TEST(LongRun, WithoutFaultsTakesItsStepsAndItsSaves) {
  const Json run = run_with({"failures=none", "training.steps=1000", "checkpoint.interval=100s"});
  EXPECT_DOUBLE_EQ(at(run, "wall_time_s.mean"), 1000 + 9 * 30);
  EXPECT_EQ(at(run, "wall_time_s.stderr"), 0);
}

TEST(LongRun, NoticesEachEffectInItsOwnTime) {
  const std::string rare = "mtbf: 10d, per: job, effect: ";
  EXPECT_THAT(per_fault(run_with_cause(rare + "crash", {"recovery.detect=1min"}), "detection"),
              within(0.01, 60));
  EXPECT_THAT(per_fault(run_with_cause(rare + "hang"), "detection"), within(0.01, 600));
  // Every checkpoint since the corruption is spoilt, and half an interval before it is lost as usual.
  EXPECT_THAT(per_fault(run_with_cause(rare + "corrupt, detect: 3h"), "lost_work"),
              within(0.03, 3 * 3600 + 820));
  EXPECT_THAT(per_fault(run_with_cause(rare + "slow, slowdown: 25%, detect: 1h"), "slowdown"),
              within(0.02, 3600 * 0.2));
}

TEST(LongRun, SavesBeforeAPlannedStopIfTheNoticeAllows) {
  EXPECT_LT(per_fault(run_with_cause("mtbf: 1d, per: job, effect: planned, notice: 31s"), "lost_work"), 1);
  EXPECT_THAT(per_fault(run_with_cause("mtbf: 1d, per: job, effect: planned, notice: 29s"), "lost_work"),
              within(0.05, 820));
}

TEST(LongRun, SavesToMemoryIfTheNoticeIsTooShortForTheStore) {
  const auto lost = [](const std::string& copies) {
    return at(
        run_with({"failures={job_mtbf: null, causes: {spot: {mtbf: 200d, effect: planned, notice: 10s}}}",
                  "checkpoint.tiers.memory={interval: 10min, stall: 1s, copies: " + copies + "}"}),
        "breakdown_s.lost_work");
  };
  EXPECT_LT(lost("2"), 0.01 * lost("1"));
}

TEST(LongRun, NeverShrinksToASizeThatDoesNotFit) {
  const auto goodput = [](const std::string& policy) {
    return at(run_of(small_job,
                     {"platform.nodes=3", "model=llama3-70b", "training={global_batch: 24, recompute: full}",
                      "parallelism={tensor: 8, sharding: zero3}", "platform.gpu.memory=60GB",
                      "failures={job_mtbf: 5d}", "recovery={spares: 0, policy: " + policy + "}"}),
              "run.goodput.mean");
  };
  EXPECT_DOUBLE_EQ(goodput("shrink"), goodput("wait"));
}

TEST(LongRun, SlowsAtMidday) {
  EXPECT_THAT(at(run_with({"failures={job_mtbf: null, base: none, midday_slowdown: 2%}",
                           "checkpoint.interval=never"}),
                 "goodput.mean"),
              within(1e-5, 0.99));
}

TEST(LongRun, AStragglersCostComesFromADetailedStep) {
  const auto slowdown = [](const std::string& component) {
    return per_fault(
        run_of(
            small_job,
            {"simulation.replicas=100",
             "failures.causes.s={mtbf: 5d, per: job, effect: slow, slowdown: 100%, detect: 1h, component: " +
                 component + "}"})["run"],
        "slowdown");
  };
  EXPECT_THAT(slowdown("gpu"), testing::AllOf(testing::Gt(1500), testing::Lt(1800)));
  EXPECT_THAT(slowdown("link"), testing::AllOf(testing::Gt(0), testing::Lt(400)));
}

TEST(LongRun, RestoresFromTheNewestCopyThatSurvived) {
  const auto share_from = [](const std::string& tier, const std::string& copies, const std::string& cause) {
    const Json run =
        run_with_cause(cause, {"checkpoint.tiers." + tier + "={interval: 10s, copies: " + copies + "}"});
    return at(run, "restores_by_tier." + tier) / sum_of(run["restores_by_tier"]);
  };
  EXPECT_GT(share_from("memory", "2", "mtbf: 1y"), 0.98);
  EXPECT_GT(share_from("local", "1", "mtbf: 1y, repair: 0"), 0.98);
  EXPECT_GT(share_from("memory", "2", "mtbf: 100d, per: leaf"), 0.98);
  EXPECT_EQ(share_from("memory", "1", "mtbf: 1y"), 0);
  EXPECT_EQ(share_from("local", "1", "mtbf: 1y"), 0);
  EXPECT_EQ(share_from("memory", "2", "mtbf: 1d, per: job"), 0);
  EXPECT_EQ(share_from("memory", "2", "mtbf: 1y, effect: corrupt"), 0);
}

TEST(LongRun, NeverRestoresACopyThatWasNotDurable) {
  const Scratch scratch;
  for_all(40, [&] {
    const int durable_after = any_between(10, 100);
    const int crash = any_between(1, 1000);
    const std::string incident_list = scratch.write("t.csv", fmt::format("start,node\n{}.5s,a", crash));
    const Json run = run_with(
        {"failures={job_mtbf: null, trace_nodes: 512, trace: " + incident_list + "}", "training.steps=2000",
         "simulation.replicas=1",
         fmt::format("checkpoint={{interval: 100s, stall: 0, background_slowdown: 0, durable_after: {}s}}",
                     durable_after)});
    const int kept = std::max(0, crash - durable_after) / 100 * 100;
    RC_ASSERT(std::abs(at(run, "breakdown_s.lost_work") - (crash + 0.5 - kept)) < 1e-6);
  });
}

TEST(LongRun, ABlastTakesEveryNodeInItsRadius) {
  EXPECT_EQ(at(run_with_cause("mtbf: 10y, per: leaf, repair: 1s"), "spares_needed.p50"), 32);
  EXPECT_EQ(at(run_with_cause("mtbf: 1y, per: domain, repair: 1s", {"platform={gpu: gb200, nodes: 180}"}),
               "spares_needed.p50"),
            18);
}

TEST(LongRun, SparesServeOnlyTheirOwnDomain) {
  const Json own = run_of(measured_job, {"platform={gpu: gb200, nodes: 180}",
                                         "recovery={policy: wait, spares: {per_domain: 1}}"});
  EXPECT_EQ(std::tuple(own["gpus"]["working"], own["gpus"]["spare"], own["gpus"]["total"]),
            std::tuple(680, 40, 720));
  EXPECT_GT(at(own, "run.breakdown_s.waiting_for_nodes"),
            at(run_with({"platform={gpu: gb200, nodes: 170}", "recovery={policy: wait, spares: 10}"}),
               "breakdown_s.waiting_for_nodes"));
}

TEST(LongRun, ShrinksByDefaultWhichBeatsWaiting) {
  const Json run = run_with({"recovery={spares: 0, repair: 2d}"});
  EXPECT_EQ(at(run, "breakdown_s.waiting_for_nodes"), 0);
  // Four of 512 nodes are down on average, and up to one more waits to rejoin.
  EXPECT_THAT(at(run, "breakdown_s.slowdown") / at(run, "wall_time_s.mean"),
              testing::AllOf(testing::Gt(0.007), testing::Lt(0.011)));
  EXPECT_LT(at(run_with({"recovery={spares: 0, repair: 2d, policy: wait}"}), "goodput.mean"), 0.05);
}

TEST(LongRun, AShrunkJobIsNeverFasterThanTheWholeOne) {
  const Json run =
      run_of(small_job, {"platform={nodes: 2, nic: {bandwidth: 10Gbps}}", "failures={job_mtbf: 1d}",
                         "recovery={spares: 0, policy: shrink}"})["run"];
  EXPECT_LT(at(run, "goodput.mean"), 1);
  EXPECT_THAT(sum_of(run["breakdown_s"]), within(1e-9, at(run, "wall_time_s.mean")));
}

TEST(LongRun, SimultaneousFaultsShareARestart) {
  const Json run = run_with({"platform.nodes=4",
                             "failures={job_mtbf: null, trace: tests/data/events.json, trace_nodes: 4}",
                             "training.duration=10d"});
  EXPECT_EQ(std::tuple(at(run, "faults.mean"), at(run, "restarts.mean"), at(run, "spares_needed.mean")),
            std::tuple(4, 3, 2));
}

TEST(LongRun, ReplaysAListOfEvents) {
  // Three nodes are down together on the second day, and two of them fail at one moment.
  Json events = Json::array();
  for (const auto& [node, start, end] :
       {std::tuple{"a", 1.0, 3.0}, {"b", 1.5, 2.5}, {"c", 1.5, 2.0}, {"a", 6.0, 6.5}}) {
    events.push_back({{"node_id", node}, {"event_time", start}, {"event_type", "fault_start"}});
    events.push_back({{"node_id", node}, {"event_time", end}, {"event_type", "fault_end"}});
  }
  const Scratch scratch;
  const Json result = run_of(measured_job, {"platform.nodes=40", "training.duration=20d",
                                            "failures={job_mtbf: null, trace_nodes: 40, trace: " +
                                                scratch.write("events.json", events.dump()) + "}"});
  EXPECT_EQ(at(result, "run.faults.mean"), 4);
  EXPECT_EQ(at(result, "run.spares_needed.mean"), 3);
  EXPECT_EQ(at(result, "run.restarts.mean"), 3);
  EXPECT_THAT(result["warnings"].dump(), HasSubstr("outlasts"));
}

TEST(LongRun, ASmallerJobGetsARandomPartOfARecordedFleet) {
  // Ten of a hundred nodes go down together, ten times. A job on ten nodes rarely has many of one group.
  std::string list = "start,end,node\n";
  for (int group = 0; group < 10; ++group) list += fmt::format("{0}d,{0}.5d,g{0}-n[0-9]\n", group);
  const Scratch scratch;
  const Json run =
      run_with({"platform.nodes=10", "training.duration=10d",
                "failures={job_mtbf: null, trace_nodes: 100, trace: " + scratch.write("t.csv", list) + "}"});
  EXPECT_EQ(at(run, "faults.mean"), 10);
  EXPECT_LT(at(run, "spares_needed.mean"), 3);
}

TEST(LongRun, PartsSumToTheWallTimeWhateverTheCores) {
  for_all(40, [] {
    const std::vector<std::string> assignments{
        "simulation.replicas=7", any_word({"training.duration=9d", "training.steps=500000"}),
        fmt::format("failures={{weibull_shape: {}, midday_slowdown: {}, causes: {{a: {{mtbf: 1y}}, b: "
                    "{{mtbf: 2y, {}}}, c: {{mtbf: 2y, per: leaf, effect: corrupt, repair: 1h}}}}}}",
                    any_word({"1", "0.6"}), any_word({"0", "5%"}),
                    any_word({"effect: hang", "effect: slow, slowdown: 30%", "effect: planned",
                              "effect: planned, notice: 9s"})),
        fmt::format("recovery={{detect: 1min, spares: {}, policy: {}, repair: 6h}}",
                    any_word({"0", "3", "unlimited"}), any_word({"wait", "shrink"})),
        any_word({"checkpoint.durable_after=3min",
                  "checkpoint.tiers={memory: {interval: 1min}, local: {interval: 7min}}"})};
    const Json result = run_of(measured_job, assignments, 1);
    RC_ASSERT(std::abs(sum_of(result["run"]["breakdown_s"]) / at(result, "run.wall_time_s.mean") - 1) < 1e-9);
    for (const Json& part : result["run"]["breakdown_s"]) RC_ASSERT(part.get<double>() >= 0.0);
    RC_ASSERT(result.dump() == run_of(measured_job, assignments, 3).dump());
  });
}

TEST(LongRun, SaysWhenItCanNeverFinish) {
  for (const char* hopeless : {"checkpoint.interval=never", "recovery.restart=30d",
                               "recovery={spares: 0, repair: 90d, policy: wait}"}) {
    EXPECT_THAT(refusal([&] {
                  run_with({"training.steps=1e7", hopeless});
                }),
                HasSubstr("can never finish"))
        << hopeless;
  }
}

TEST(LongRun, GivesTheOddsOfADeadline) {
  const Json run = run_with({"training={steps: 1e6, start: 2027-03-01}"});
  EXPECT_EQ(run["finish_date"]["p50"], "2027-03-13");
  EXPECT_NEAR(
      at(run_with({"training.steps=1e6", fmt::format("training.deadline={}s", at(run, "wall_time_s.p50"))}),
         "deadline_probability"),
      0.5, 0.01);
}

}  // namespace
}  // namespace trainsim
