#include "sim/study/tune/tune.hpp"
#include "tests/studies.hpp"
// Each way of losing time, against arithmetic.

namespace trainsim {
namespace {

Json result_with(const Sets& changes) { return run_of(measured_job, changes); }
Json long_run(const Sets& changes) { return result_with(changes)["run"]; }
Json with_only(const std::string& cause, Sets changes = {}) {
  changes.insert(changes.begin(), {"failures.job_mtbf=null", "failures.causes.only={" + cause + "}"});
  return long_run(changes);
}
double share(const Json& run, const std::string& part) {
  return at(run, "breakdown_s." + part) / at(run, "wall_time_s.mean");
}
double for_each_fault(const Json& run, const std::string& part) {
  return at(run, "breakdown_s." + part) / at(run, "faults.mean");
}
double exact_with(double downtime) {
  return exact_goodput(Seconds(44640), Seconds(1640), Seconds(30), Seconds(downtime));
}

const std::string free_saves = "checkpoint={interval: 1 step, stall: 0}";

TEST(Downtime, CostsItsMeanWhateverItsSpread) {
  const double mean = 600 * std::exp(std::pow(std::log(12) / 1.645, 2) / 2);
  EXPECT_THAT(at(long_run({"recovery.restart={median: 10min, p95: 2h}"}), "goodput.mean"),
              within(0.003, exact_with(mean)));
  EXPECT_THAT(at(long_run({"recovery.response={median: 10min, p95: 2h}"}), "goodput.mean"),
              within(0.003, exact_with(600 + mean)));
  EXPECT_THAT(at(long_run({"recovery.queue_wait=1h"}), "goodput.mean"),
              within(0.003, exact_with(600 + 3600)));
}

TEST(Downtime, AFailedAttemptCostsARestart) {
  const Json run = long_run({"recovery.restart_success=25%"});
  EXPECT_THAT(at(run, "goodput.mean"), within(0.003, exact_with(2400)));
  EXPECT_THAT(at(run, "restarts.mean") / at(run, "faults.mean"), within(0.02, 4));
}

TEST(Downtime, DependsOnTheCause) {
  EXPECT_THAT(for_each_fault(with_only("mtbf: 5d, per: job, restart: 90s"), "restart"), within(0.01, 90));
  EXPECT_EQ(share(with_only("mtbf: 5d, per: job", {"recovery.queue_wait=1h"}), "queued"), 0);
  // The copy to go back to is half an interval before the steps that are thrown away.
  EXPECT_THAT(for_each_fault(with_only("mtbf: 5d, per: job, rollback: 5000 steps",
                                       {"checkpoint.tiers.memory.interval=10s"}),
                             "lost_work"),
              within(0.03, 5000 + 820));
}

TEST(Downtime, ATimeLimitIsMetWithASaveAndAQueue) {
  // Each allocation of 10,000 s holds a restart (but the first), training and a save.
  const Json run = long_run({"failures=none", "checkpoint.interval=never", "training.steps=30000",
                             "recovery={time_limit: 10000s, queue_wait: 1000s}"});
  EXPECT_EQ(at(run, "restarts.mean"), 3);
  EXPECT_DOUBLE_EQ(at(run, "breakdown_s.queued"), 3000);
  EXPECT_DOUBLE_EQ(at(run, "wall_time_s.mean"), 30000 + 3 * (30 + 1000 + 600));
  EXPECT_THAT(refusal([] { long_run({"recovery.time_limit=10min"}); }), HasSubstr("can never finish"));
}

TEST(Downtime, UpkeepTakesItsHoursOfTheWeek) {
  EXPECT_THAT(share(with_only("mtbf: 90y, per: job", {"recovery.upkeep=12h"}), "upkeep"),
              within(0.01, 12.0 / 168));
  EXPECT_EQ(share(long_run({"failures=none", "recovery.base=manual"}), "upkeep"), 0);
}

TEST(RecoveryBases, AreEachStatedAsTheyWouldRun) {
  const Json automated = long_run({});
  EXPECT_EQ(automated["recovery"], "automated");
  double faster = at(automated, "goodput.mean");
  for (const std::string base : {"on-call", "manual"}) {
    const double goodput = at(long_run({"recovery.base=" + base}), "goodput.mean");
    EXPECT_NEAR(at(automated, "goodput_by_recovery." + base), goodput, 0.01);
    EXPECT_LT(goodput, std::exchange(faster, goodput));
  }
}

TEST(AutoInterval, IsAsGoodAsTuningWhateverTheRecovery) {
  const Tree tree = yaml(
      measured_job, {"checkpoint.interval=auto",
                     "recovery={base: on-call, restart_success: 70%, time_limit: 100h, queue_wait: 20min}",
                     "failures.causes={node: {mtbf: 1y}, nan: {mtbf: 2d, per: job, rollback: 900 steps}, "
                     "flap: {mtbf: 1h, per: job, effect: stall, duration: 10s}}",
                     "training={duration: 60d, evaluation: {every: 2h, takes: 4min}}"});
  const TuneResult result = tuned(tree);
  EXPECT_NEAR(result.baseline.goodput.mean, result.options[0].goodput.mean, 0.001);
}

TEST(AutoInterval, AllowsForLongEvaluationsAndGroupsThatAreAllOut) {
  for (const char* change : {"training.evaluation={every: 1000 steps, takes: 1h}",
                             "recovery={base: manual, policy: heal, replica_groups: 2}"}) {
    const Tree tree = yaml(measured_job, {"checkpoint.interval=auto", "training.duration=60d", change});
    const TuneResult result = tuned(tree);
    EXPECT_THAT(result.baseline.goodput.mean, within(0.015, result.options[0].goodput.mean)) << change;
  }
}

TEST(AutoInterval, NeverLosesByAnotherTier) {
  for_all(25, [] {
    Sets changes{
        "platform.nodes=" + any_word({"2", "16", "128"}),
        any_word({"recovery.base=automated", "recovery.base=manual", "recovery={spares: 0, repair: 6h}"}),
        "checkpoint={interval: auto, mode: sync, stall: " + any_word({"2s", "60s"}) + "}",
        "failures={job_mtbf: 6h, causes: {a: {mtbf: 1y, " +
            any_word({"per: leaf", "per: node", "per: job", "repair: 0", "effect: corrupt, detect: 1min"}) +
            "}}}",
        "training.duration=50d"};
    const double without = at(long_run(changes), "goodput.mean");
    changes.push_back(fmt::format("checkpoint.tiers.{}={{copies: {}, stall: {}}}",
                                  any_word({"memory", "local"}), any_between(1, 2),
                                  any_word({"0.2s", "5s", "100s"})));
    RC_ASSERT(at(long_run(changes), "goodput.mean") > without - 0.001);
  });
}

TEST(Flaps, StallTheJobAndPass) {
  const Json run =
      with_only("mtbf: 1h, per: job, effect: stall, duration: 6min", {"checkpoint.interval=never"});
  EXPECT_THAT(share(run, "stalled"), within(0.005, 1 - std::exp(-0.1)));
  EXPECT_EQ(at(run, "restarts.mean"), 0);
}

TEST(FabricFaults, ComeAsOftenAsTheBillHasParts) {
  for (const char* fabric : {"{}", "{topology: rail-only}", "{oversubscription: 2}"}) {
    const Sets wired{"failures.job_mtbf=null", fmt::format("platform.fabric={}", fabric),
                     "failures.causes={c: {mtbf: 20y, per: cable}, s: {mtbf: 2y, per: switch}}"};
    const Json result = result_with(wired);
    EXPECT_THAT(at(result, "run.faults_by_cause.c"),
                within(0.02, at(result, "fabric.cables") * 200 / (20 * 365.25)));
    EXPECT_THAT(at(result, "run.faults_by_cause.s"),
                within(0.02, sum_of(result["fabric"]["switches"]) * 200 / (2 * 365.25)));
  }
  const Json pods = with_only("mtbf: 100d, per: pod, repair: 1s");
  EXPECT_THAT(at(pods, "faults.mean"), within(0.1, 4 * 2));
  EXPECT_EQ(at(pods, "spares_needed.p50"), 128);
}

TEST(FabricFaults, StopAJobOnlyIfTheyCutItOff) {
  const std::string optic = "mtbf: 50y, per: cable, effect: degrade, repair: 1h";
  const Json one_port = with_only(optic);
  // A third of the cables go to NICs.
  EXPECT_THAT(at(one_port, "restarts.mean") / at(one_port, "faults.mean"), within(0.03, 1.0 / 3));
  EXPECT_EQ(at(with_only(optic, {"platform.nic.ports=2"}), "restarts.mean"), 0);
  const std::string flap = "mtbf: 1y, per: cable, effect: stall, duration: 10s";
  EXPECT_THAT(for_each_fault(with_only(flap), "stalled"), within(0.02, 10.0 / 3));
  EXPECT_EQ(share(with_only(flap, {"platform.nic.ports=2", "training.duration=9d"}), "stalled"), 0);
}

TEST(FabricFaults, LeaveThePaceOfADetailedStep) {
  // One leaf for each port, so that all 64 cables are a NIC's.
  const Sets job{"platform={nic: {ports: 2, bandwidth: 50Gbps}, fabric: {topology: top-of-rack, planes: 2}}",
                 "parallelism.sharding=zero3"};
  Sets degraded = job;
  degraded.emplace_back("platform.fabric.degraded_links=[{tier: nic, node: 2}]");
  const double pace =
      at(run_of(small_job, job), "step.time_s") / at(run_of(small_job, degraded), "step.time_s");
  Sets failing = job;
  failing.insert(failing.end(),
                 {"simulation.replicas=400",
                  "failures.causes.optic={mtbf: 64d, per: cable, effect: degrade, repair: 6h}"});
  EXPECT_LT(pace, 0.9);
  EXPECT_THAT(share(run_of(small_job, failing)["run"], "slowdown"),
              within(0.05, (1 - std::exp(-0.25)) * (1 - pace)));
}

TEST(Rates, FollowTheGpusOfANodeAndSpareNodesThatAreDown) {
  const auto mtbf = [](const std::string& platform) {
    return at(long_run({"failures=llama3", "platform=" + platform}), "job_mtbf_s");
  };
  // 373 of Llama 3's 419 faults come with the GPUs, and there are twice the hosts.
  EXPECT_THAT(mtbf("{gpu: gb200, nodes: 1024}") / mtbf("{nodes: 512}"), within(1e-3, 419.0 / (373 + 2 * 46)));
  const Json lone = long_run({"platform.nodes=1", free_saves, "failures.job_mtbf=1d",
                              "recovery={spares: 0, repair: 1d, restart: 0}"});
  EXPECT_THAT(at(lone, "goodput.mean"), within(0.02, 0.5));
  EXPECT_THAT(at(lone, "faults.mean"), within(0.02, 100));
}

TEST(Lemons, TakeTheirShareOfAnUnchangedTotal) {
  const std::string lemons = "failures.lemons={share: 5%, weight: 20}";
  const Json quick = long_run({lemons, "recovery.repair=1min"});
  EXPECT_THAT(at(quick, "faults_on_lemons") / at(quick, "faults.mean"), within(0.02, 1 / 1.95));
  const Json slow = long_run({lemons, "recovery.repair=20d"});
  EXPECT_LT(at(slow, "faults_on_lemons"), 0.8 * at(quick, "faults_on_lemons"));
  for (const Json& run : {quick, slow})
    EXPECT_THAT(at(run, "faults.mean"), within(0.03, 200 * 86400 / 44640.0));
}

TEST(Lemons, AreSometimesAwayAtTheStart) {
  const Json run = long_run({"failures.lemons={share: 5%, weight: 20}", "platform.nodes=64",
                             "training.duration=1d", "simulation.replicas=4000"});
  EXPECT_THAT(at(run, "faults.mean"), within(0.05, 86400 / 44640.0));
}

TEST(Heal, ReproducesMetaAndTorchft) {
  const Json meta =
      long_run({"platform.nodes=12288", "training={step_time: 20s, duration: 10d}", "failures.job_mtbf=18min",
                "recovery={policy: heal, replica_groups: 12, regroup: 3min}"});
  EXPECT_NEAR(at(meta, "goodput.mean"), 0.80, 0.04);
  // A fault in a group that is out already stalls nobody.
  EXPECT_THAT(share(meta, "stalled"), within(0.02, 1 - std::exp(-3 / (18 + 10.0 / 12))));
  const Json torchft =
      long_run({"platform.nodes=30", "training={step_time: 10.9s, duration: 0.8d}", free_saves,
                "failures.job_mtbf=60s", "recovery={policy: heal, replica_groups: 30, restart: 24s}"});
  EXPECT_NEAR(at(torchft, "goodput.mean"), 0.812, 0.02);
  EXPECT_EQ(at(torchft, "restarts.mean"), 0);
}

TEST(Heal, LosesOneGroupForOneRestart) {
  const Sets heal{"recovery={policy: heal, replica_groups: 8, regroup: 1min}", "checkpoint.interval=never"};
  EXPECT_THAT(for_each_fault(with_only("mtbf: 2y", heal), "slowdown"), within(0.02, (600 - 60) / 8.0));
  EXPECT_EQ(at(with_only("mtbf: 5d, per: job", heal), "heals"), 0);
  EXPECT_THAT(refusal([] { long_run({"recovery={policy: heal, replica_groups: 513}"}); }),
              HasSubstr("room for 512"));
}

TEST(Spares, AreTheIdleNodesToo) {
  const Sets job{"parallelism.data=4096", "recovery={spares: 0, repair: 1d}"};
  const auto goodput = [&](const std::string& change) {
    return at(long_run({job[0], job[1], change}), "goodput.mean");
  };
  EXPECT_EQ(goodput("platform.nodes=516"), goodput("recovery.spares=4"));
}

const std::string racks =
    "platform: {gpu: gb200, nodes: 144, fabric: {nodes_per_leaf: 18}}\n"
    "model: {base: qwen3-30b-a3b, layers: 2}\n"
    "training: {sequence_length: 1024, global_batch: 512, duration: 60d}\n"
    "parallelism: {expert: 64, data: 512}\n"
    "failures: {causes: {tray: {mtbf: 1y, repair: 1d}, rack: {mtbf: 1y, per: domain, repair: 2d}}}\n"
    "simulation: {replicas: 200}\n";

TEST(Spares, MustBeWhereTheyCanStandIn) {
  const auto waiting = [](const std::string& spares) {
    return share(run_of(racks, {"recovery.policy=wait", "recovery.spares=" + spares})["run"],
                 "waiting_for_nodes");
  };
  const double rack_down = 1 - std::exp(-8 * 2 / 365.25);
  EXPECT_THAT(waiting("{per_domain: 2}"), within(0.2, rack_down));
  EXPECT_EQ(waiting("16"), waiting("{per_domain: 2}"));
  EXPECT_LT(waiting("{per_domain: 2, domains: 1}"), 0.1 * rack_down);
  EXPECT_THAT(run_of(racks, {"recovery.spares=20"})["warnings"].dump(), HasSubstr("stand in for nothing"));
}

TEST(Spares, TheAdviceHoldsWhenItIsTaken) {
  for (const auto& [job, spares] : {std::pair{measured_job, "0"},
                                    {measured_job, "unlimited"},
                                    {racks, "{per_domain: 2}"},
                                    {racks, "unlimited"}}) {
    const double advised =
        at(run_of(job, {fmt::format("recovery.spares={}", spares)}), "run.spares_needed.p95");
    EXPECT_LT(share(run_of(job, {fmt::format("recovery.spares={}", advised)})["run"], "waiting_for_nodes"),
              1e-3);
  }
}

TEST(Spares, ThatAreUnlimitedCostWhatWasNeeded) {
  const Json unlimited = result_with({});
  const Json counted =
      result_with({fmt::format("recovery.spares={}", at(unlimited, "run.spares_needed.p95"))});
  EXPECT_EQ(at(run_of(racks, {"recovery.spares.domains=1"}), "gpus.paid"), 9 * 72);
  EXPECT_GT(at(unlimited, "gpus.paid"), 4096);
  EXPECT_EQ(at(unlimited, "cost.capex_usd"), at(counted, "cost.capex_usd"));
}

TEST(Pauses, EvaluationComesAfterEverySoManySteps) {
  const Json run =
      long_run({"failures=none", "training={steps: 10500, evaluation: {every: 1000 steps, takes: 4min}}",
                "checkpoint.interval=250 steps"});
  EXPECT_DOUBLE_EQ(at(run, "breakdown_s.evaluation"), 10 * 240);
  EXPECT_DOUBLE_EQ(at(run, "wall_time_s.mean"), 10500 + 10 * 240 + 41 * 30);
}

TEST(Pauses, AnEvaluationThatIsCutShortIsDoneAgain) {
  const Json run =
      long_run({"failures=none", "training={steps: 10500, evaluation: {every: 1000 steps, takes: 1h}}",
                "recovery.time_limit=2h"});
  EXPECT_GT(at(run, "breakdown_s.evaluation"), 10 * 3600);
  EXPECT_GT(at(run, "planned_stops_by_cause.time_limit"), 5);
}

TEST(Phases, EachRunAsTheirOwnScenarioWould) {
  const std::string long_context =
      "training: {steps: 50, sequence_length: 16384, global_batch: 16}, parallelism: {context: 4}";
  const Json whole = run_of(
      small_job, {"parallelism.data=16",
                  "training.phases=[{training: {steps: 100, global_batch: 16}}, {training: {tokens: 1B}}, {" +
                      long_context + "}]"});
  const Json last =
      run_of(small_job, {"training={sequence_length: 16384, global_batch: 16}", "parallelism.context=4"});
  ASSERT_EQ(whole["phases"].size(), 3);
  EXPECT_EQ(whole["phases"][2]["step"], last["step"]);
  EXPECT_EQ(whole["step"], whole["phases"][1]["step"]);
  const double steps = std::ceil(1e9 / (64 * 4096));
  EXPECT_THAT(at(whole, "run.wall_time_s.mean"),
              within(1e-9, 100 * at(whole, "phases.0.step.time_s") + steps * at(whole, "step.time_s") +
                               50 * at(last, "step.time_s")));
  EXPECT_EQ(at(whole, "run.tokens"), 4096 * (100 * 16 + steps * 64 + 50 * 4 * 16));
  EXPECT_THAT(refusal([] { run_of(small_job, {"training.phases=[{platform: {nodes: 2}}]"}); }),
              HasSubstr("cannot change in a phase"));
  EXPECT_THAT(refusal([] { run_of(small_job, {"training.phases=[{training: {global_batch: 16}}]"}); }),
              HasSubstr("has no length"));
}

TEST(EverySecond, HasOneCauseWithEverythingInUse) {
  for_all(60, [] {
    const Sets changes{
        "simulation.replicas=5",
        "platform={nodes: 64, nic: {ports: " + any_word({"1", "2"}) + "}}",
        "training={evaluation: {every: 3h, takes: 5min}, phases: [{training: {" +
            any_word({"duration: 2d", "steps: 1e5"}) + "}}, {training: {step_time: 7s, " +
            any_word({"duration: 9d", "steps: 1e5"}) + "}}]}",
        "failures={job_mtbf: null, lemons: {share: 5%, weight: 20}, midday_slowdown: " +
            any_word({"0", "5%"}) +
            ", causes: {a: {mtbf: 60d}, b: {mtbf: 2d, per: job, rollback: 2h}, "
            "c: {mtbf: 9y, per: cable, effect: degrade}, d: {mtbf: 3h, per: job, effect: stall, duration: "
            "2min}, e: {mtbf: 1y, per: switch}, f: {mtbf: 1y, " +
            any_word({"effect: hang", "effect: slow, slowdown: 30%", "effect: planned", "effect: corrupt"}) +
            "}}}",
        fmt::format("recovery={{base: {}, detect: 1min, spares: {}, policy: {}, repair: 6h, restart: "
                    "{{median: 5min, p95: 1h}}, restart_success: 70%, time_limit: 30h, queue_wait: 20min}}",
                    any_word({"automated", "on-call"}), any_word({"0", "3", "unlimited"}),
                    any_word({"wait", "shrink", "heal"})),
        any_word({"checkpoint.durable_after=3min", "checkpoint.tiers={memory: {interval: 1min}}"})};
    const Json result = run_of(measured_job, changes, 1);
    const double wall = at(result, "run.wall_time_s.mean");
    RC_ASSERT(std::abs(sum_of(result["run"]["breakdown_s"]) / wall - 1) < 1e-9);
    RC_ASSERT(std::abs((at(result, "phases.0.wall_time_s") + at(result, "phases.1.wall_time_s")) / wall - 1) <
              1e-9);
    for (const Json& part : result["run"]["breakdown_s"]) RC_ASSERT(part.get<double>() >= 0.0);
    RC_ASSERT(result.dump() == run_of(measured_job, changes, 3).dump());
  });
}

TEST(Hopelessness, IsSeenInStallsAndRollbacksToo) {
  for (const char* cause :
       {"mtbf: 10s, per: job, effect: stall, duration: 1h", "mtbf: 1h, per: job, rollback: 1d"})
    EXPECT_THAT(refusal([&] { with_only(cause, {"training.steps=1e7"}); }), HasSubstr("can never finish"))
        << cause;
}

}  // namespace
}  // namespace trainsim
