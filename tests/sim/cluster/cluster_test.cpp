#include <fmt/ranges.h>

#include "sim/report/text/report.hpp"
#include "sim/text/csv.hpp"
#include "tests/studies.hpp"

namespace trainsim {
namespace {

ClusterResult cluster_of(const std::string& text, const Sets& changes = {}, const Sets& varied = {},
                         int jobs = 2) {
  const Grid grid(varied, 64);
  return cluster_study(
      grid,
      [&](int point) { return load_cluster(with_assignments(yaml(text, changes), grid.assignments(point))); },
      {.jobs = jobs, .keep_timeline = true});
}
ClusterOutcome shared(const std::string& text, const Sets& changes = {}) {
  return cluster_of(text, changes).variants.front();
}

std::vector<Attempt> attempts_of(const ClusterOutcome& outcome, const std::string& job) {
  std::vector<Attempt> found;
  std::ranges::copy_if(outcome.attempts, std::back_inserter(found),
                       [&](const Attempt& each) { return outcome.job_of(each) == job; });
  return found;
}

std::vector<Row> rows_in(const std::string& text) {
  std::vector<Row> rows;
  int line = 0;
  for (std::string_view rest = text; !rest.empty();) rows.push_back(take_csv_row(rest, ',', line).cells);
  return {rows.begin() + 1, rows.end()};
}

std::string slurm_run(const std::string& name, int nodes) {
  return fmt::format(
      "platform: {{gpu: h100-sxm, nodes: {}, fabric: {{topology: top-of-rack, nodes_per_leaf: "
      "{}}}}}\nfailures: none\n"
      "jobs: {{all: {{trace: tests/data/scheduling/slurm-{}-jobs.csv}}}}\n",
      nodes, nodes / 4, name);
}

TEST(Cluster, AJobHasNoMoreGpusOnANodeThanItAsks) {
  for (const std::string placement : {"binpack", "spread", "tree"}) {
    const ClusterOutcome outcome = shared(
        "platform: {gpu: h100-sxm, nodes: 4}\nfailures: none\njobs: {a: {gpus: 7, gpus_per_node: 2, "
        "duration: 1h}}",
        {"scheduler.placement=" + placement});
    EXPECT_THAT(outcome.attempts.at(0).nodes, testing::ElementsAre(0, 1, 2, 3)) << placement;
  }
}

TEST(Cluster, AJobHasTheSameWaitInEveryTable) {
  const ClusterOutcome outcome = shared(
      "platform: {gpu: h100-sxm, nodes: 2}\nfailures: {job_mtbf: 5h}\nsimulation: {replicas: 3}\n"
      "jobs: {a: {gpus: 8, count: 20, duration: {median: 1h, p95: 4h}}}");
  EXPECT_EQ(outcome.wait.mean, outcome.entries.at(0).mean_wait());
  EXPECT_THAT(outcome.by_size.at(0).simulated.mean.value(), within(1e-9, outcome.wait.mean.value()));
}

TEST(Cluster, PlainJobsFollowRecovery) {
  const auto wasted = [](const std::string& recovery) {
    return 1 -
           shared(
               "platform: {gpu: h100-sxm, nodes: 1}\nfailures: {job_mtbf: 100h, spread: false}\n"
               "recovery: {restart: 0s, detect: 0s, response: 0s, upkeep: 0s}\nsimulation: {replicas: 4}\n"
               "jobs: {a: {gpus: 8, duration: 300d, save_every: 1s}}",
               {"recovery." + recovery})
               .goodput.mean;
  };
  EXPECT_NEAR(wasted("response=2h") - wasted("response=0s"), 0.02, 0.005);
  EXPECT_NEAR(wasted("upkeep=16.8h") - wasted("response=0s"), 0.1, 0.01);
}

TEST(Cluster, ALoneJobThatHasShrunkGoesOnPastItsTimeLimit) {
  EXPECT_GT(
      shared(
          "platform: {gpu: h100-sxm, nodes: 32}\nfailures: llama3\nrecovery: {policy: shrink, spares: 0, "
          "time_limit: 24h}\n"
          "jobs: {only: {model: llama3-8b, training: {sequence_length: 4096, global_batch: 512, tokens: 5T}, "
          "parallelism: {tensor: 2}}}\nsimulation: {replicas: 10}")
          .goodput.mean,
      0.9);
}

TEST(Cluster, QuotasBeyondTheClusterAreWarnedOfAndNotShownAsShares) {
  const std::string text =
      "platform: {gpu: h100-sxm, nodes: 1}\nscheduler: kai\nfailures: none\nqueues: {a: {quota: 24}, b: "
      "{quota: 8}}\n"
      "jobs: {a: {gpus: 8, duration: 1h, count: 3, queue: a}, b: {gpus: 8, duration: 1h, queue: b}}";
  EXPECT_THAT(printed(cluster_of(text)).dump(), HasSubstr("the quotas add up to 32 GPUs"));
  const scheduling::Queues queues{{.name = "a", .quota = 24}, {.name = "b", .quota = 8}};
  EXPECT_THAT(scheduling::attainable_shares(queues, scheduling::Children(queues),
                                            {{.pending = 24}, {.pending = 8}}, 8),
              testing::ElementsAre(6, 2));
}

TEST(RealSlurm, FifoIsMatchedJobByJob) {
  const ClusterOutcome outcome = shared(slurm_run("fifo", 32), {"scheduler.backfill=false"});
  ASSERT_EQ(outcome.attempts.size(), 40);
  for (const Row& real : rows_in(project_text("tests/data/scheduling/slurm-fifo-result.csv"))) {
    const Attempt ours = attempts_of(outcome, real[0]).at(0);
    // Slurm adds half a second between jobs.
    EXPECT_NEAR(ours.start.value(), std::stod(real[3]), 5) << real[0];
    EXPECT_EQ(fmt::format("n{:02}", fmt::join(ours.nodes, " n")), real[7]) << real[0];
  }
}

TEST(RealSlurm, BackfillIsWithinAFifthInMeanWait) {
  const ClusterOutcome outcome = shared(slurm_run("shared-nodes", 16));
  EXPECT_THAT(outcome.wait.mean.value(), within(0.2, 27.5));
  EXPECT_THAT(outcome.span.value(), within(0.1, 413));
}

TEST(RealSlurm, PreemptionIsWithinAFifthInMeanWait) {
  const Scratch scratch;
  const std::string faults = scratch.write("faults.csv", "start,end,node\n125s,245s,5\n");
  const ClusterOutcome outcome =
      shared(slurm_run("preemption", 16), {"queues={high: {priority: 1}, low: {}}", "recovery.spares=0",
                                           "failures={base: none, trace_nodes: 16, trace: " + faults + "}"});
  EXPECT_THAT(outcome.wait.mean.value(), within(0.2, 104.7));
  EXPECT_THAT(outcome.span.value(), within(0.1, 561));
}

TEST(Fifo, StartsEachJobAsAQueueWorkedOutByHandDoes) {
  const Scratch scratch;
  // The third job would fit beside the first, but may not pass the second.
  const std::string jobs = scratch.write("jobs.csv",
                                         "job_id,vc,submit_s,gpu_num,duration_s\na,v,0,8,100\nb,v,10,16,"
                                         "50\nc,v,20,4,30\nd,v,30,8,10\ne,v,40,8,5\n");
  const ClusterOutcome outcome = shared(
      "{platform: {gpu: h100-sxm, nodes: 2}, failures: none, scheduler: fifo, jobs: {all: {trace: " + jobs +
      "}}}");
  std::map<std::string, double> starts;
  for (const Attempt& attempt : outcome.attempts) starts[outcome.job_of(attempt)] = attempt.start.value();
  EXPECT_EQ(starts,
            (std::map<std::string, double>{{"a", 0}, {"b", 100}, {"c", 150}, {"d", 150}, {"e", 160}}));
}

const std::string one_node = "platform: {gpu: h100-sxm, nodes: 1}\nfailures: none\n";

TEST(SharedCluster, WaitsAsPollaczekAndKhinchineSay) {
  const ClusterOutcome outcome = shared(
      one_node + "jobs: {a: {gpus: 8, duration: 1h, every: 2h}}\nsimulation: {duration: 2000d, replicas: 4}",
      {"scheduler=fifo"});
  EXPECT_THAT(outcome.wait.mean / hour, within(0.04, 0.5));
  EXPECT_THAT(outcome.allocation.mean, within(0.02, 0.5));
}

TEST(SharedCluster, APreemptionCostsTheWorkSinceTheLastSaveAndARestart) {
  const std::string file = one_node +
                           "recovery: {restart: 5min}\njobs:\n  low: {gpus: 8, duration: 2h}\n  high: {gpus: "
                           "8, duration: 1h, submit: 70min, priority: 60}\n";
  const ClusterOutcome unsaved = shared(file);
  EXPECT_EQ(unsaved.gpu_time[GpuUse::lost], 8 * 70 * minute);
  EXPECT_EQ(unsaved.span, 250 * minute);
  EXPECT_EQ(unsaved.entries[0].waits[WaitCause::requeue], 2 * minute);
  const ClusterOutcome saved = shared(file, {"jobs.low.save_every=30min"});
  EXPECT_EQ(saved.gpu_time[GpuUse::lost], 8 * 10 * minute);
  EXPECT_EQ(saved.gpu_time[GpuUse::restarting], 8 * 5 * minute);
  EXPECT_EQ(attempts_as_csv(cluster_of(file)),
            "job,attempt,submit_s,start_s,end_s,outcome,nodes\nlow,1,0,0,4200,preempted,0\nlow,2,0,7800,"
            "15000,completed,0\nhigh,1,4200,4200,7800,completed,0\n");

  const ClusterOutcome scenario =
      shared(file, {"jobs.low.duration=null", "jobs.low.training={step_time: 1s, steps: 7200}",
                    "jobs.low.checkpoint={interval: 30min, stall: 0}", "recovery.load=0"});
  EXPECT_THAT(scenario.gpu_time[GpuUse::lost] / minute, within(1e-6, 80));
  EXPECT_THAT(scenario.span / minute, within(1e-6, 195));
}

TEST(SharedCluster, TellsFragmentationFromCapacity) {
  const std::string file =
      "platform: {gpu: h100-sxm, nodes: 2}\nfailures: none\njobs:\n  halves: {gpus: 4, duration: 1h, count: "
      "2}\n  whole: {gpus: 8, duration: 1h, submit: 30min}\n";
  const ClusterOutcome spread = shared(file, {"scheduler={base: fifo, placement: spread}"});
  EXPECT_EQ(spread.entries[1].waits[WaitCause::fragmentation], 30 * minute);
  EXPECT_EQ(spread.gpu_time[GpuUse::fragmented], 8 * 30 * minute);
  EXPECT_EQ(shared(file, {"scheduler=fifo"}).wait.mean, Seconds());
}

TEST(SharedCluster, FractionsShareAGpuOnlyWhereTheSchedulerAllows) {
  const std::string file = one_node + "jobs: {a: {gpus: 0.25, duration: 1h, count: 32}}";
  EXPECT_EQ(shared(file, {"scheduler=kai"}).span, hour);
  EXPECT_EQ(shared(file).span, 4 * hour);
}

TEST(SharedCluster, AQueueReclaimsItsQuotaOnceTheVictimIsOldEnough) {
  const ClusterOutcome outcome =
      shared(one_node +
             "scheduler: {base: kai, min_runtime: 2h}\nqueues: {a: {quota: 4}, b: {quota: 4}}\n"
             "jobs: {greedy: {gpus: 4, duration: 1d, count: 2, queue: a}, late: {gpus: 4, duration: 1h, "
             "submit: 1h, queue: b}}");
  EXPECT_EQ(attempts_of(outcome, "late").at(0).start, 2 * hour);
  EXPECT_EQ(outcome.queues[0].preemptions, 1);
}

TEST(SharedCluster, SlurmsWeightsChangeTheOrder) {
  const std::string file = one_node +
                           "jobs: {first: {gpus: 8, duration: 1h, queue: a}, small: {gpus: 5, duration: 1h, "
                           "submit: 1s, queue: a}, large: {gpus: 8, duration: 1h, submit: 2s, queue: b}}";
  EXPECT_EQ(attempts_of(shared(file), "large").at(0).start, 2 * hour);
  for (const char* weight : {"scheduler.weights.size=1000", "scheduler.weights.fair_share=1000"})
    EXPECT_EQ(attempts_of(shared(file, {weight}), "large").at(0).start, hour) << weight;
}

TEST(SharedCluster, NamesAJobThatCanNeverBePlacedAndRunsTheRest) {
  const ClusterOutcome outcome = shared(
      "platform: {gpu: h100-sxm, nodes: 2}\nfailures: none\nscheduler: fifo\nqueues: {q: {limit: 4}}\n"
      "jobs: {huge: {gpus: 64, duration: 1h}, tight: {gpus: 16, duration: 1h, within: node}, capped: {gpus: "
      "8, duration: 1h, queue: q}, fine: {gpus: 8, duration: 1h}}");
  ASSERT_EQ(outcome.warnings.size(), 3);
  EXPECT_THAT(
      outcome.warnings[0].text,
      HasSubstr(
          "jobs.huge can never be placed, and is left out: it asks for 64 GPUs, and the cluster has 16"));
  EXPECT_THAT(outcome.warnings[1].text, HasSubstr("within one node"));
  EXPECT_THAT(outcome.warnings[2].text, HasSubstr("the limit of queue q is 4"));
  EXPECT_EQ(outcome.span, hour);
}

TEST(SharedCluster, ALoneJobAgreesWithRun) {
  const std::string job =
      "model: llama3-8b, training: {sequence_length: 4096, global_batch: 512, duration: 30d}, parallelism: "
      "{tensor: 2}";
  for (const Sets& changes :
       std::vector<Sets>{{"failures=none"},
                         {"failures.scale=50"},
                         {"failures.job_mtbf=5h", "recovery.base=on-call"},
                         {"failures.scale=20", "recovery={spares: 1, repair: 3h}"},
                         {"failures.scale=20", "recovery={spares: 0, repair: 1d, policy: shrink}"},
                         {"failures={causes: {bug: {mtbf: 4h, per: job}, slow: {mtbf: 100d, effect: slow, "
                          "slowdown: 30%}}}"}}) {
    SCOPED_TRACE(changes.back());
    const std::string top = "platform: {gpu: h100-sxm, nodes: 32}, simulation: {replicas: 60}";
    const Json alone = run_of(fmt::format("{{{}, {}}}", job, top), changes);
    const ClusterOutcome outcome = shared(fmt::format("{{jobs: {{a: {{{}}}}}, {}}}", job, top), changes);
    EXPECT_THAT(outcome.entries[0].step()->value(), within(1e-9, at(alone, "step.time_s")));
    EXPECT_NEAR(*outcome.entries[0].goodput(), at(alone, "run.goodput.mean"),
                1e-9 + 4 * at(alone, "run.goodput.stderr"));
  }
}

TEST(SharedCluster, AnyLoneJobAgreesWithRun) {
  for_all(10, [] {
    const std::string job = fmt::format(
        "model: {{base: llama3-8b, layers: 8}}, training: {{sequence_length: 4096, global_batch: 64, {}}}, "
        "parallelism: {{tensor: {}, pipeline: {}, sharding: {}}}, checkpoint: {{mode: {}}}",
        any_word({"duration: 10d", "steps: 1e6"}), any_among({1, 2}), any_among({1, 2}),
        any_word({"zero1", "zero3"}), any_word({"sync", "async"}));
    const std::string top = fmt::format(
        "platform: {}, failures: {{base: llama3, scale: {}}}, recovery: {{base: {}, policy: wait, "
        "from_memory: {}}}, simulation: {{replicas: 40}}",
        any_blueprint(4), any_among({30, 200}), any_word({"automated", "on-call"}),
        any_word({"true", "false"}));
    RC_LOG() << job << top;
    const Json alone = run_of(fmt::format("{{{}, {}}}", job, top));
    const EntryFigures entry = shared(fmt::format("{{jobs: {{a: {{{}}}}}, {}}}", job, top)).entries[0];
    RC_ASSERT(std::abs(entry.step()->value() / at(alone, "step.time_s") - 1) < 1e-6);
    RC_ASSERT(std::abs(*entry.goodput() - at(alone, "run.goodput.mean")) <
              1e-3 + 5 * at(alone, "run.goodput.stderr"));
  });
}

const std::string thin_leaves =
    "platform: {gpu: h100-sxm, nodes: 12, fabric: {topology: top-of-rack, nodes_per_leaf: 3, "
    "oversubscription: 24}}\nfailures: none\n"
    "jobs:\n  a: {model: llama3-8b, training: {sequence_length: 4096, global_batch: 16, duration: 1h}, "
    "parallelism: {sharding: zero3}, gpus: 16, count: 2}\n";

TEST(SharedCluster, JobsSlowEachOtherOnlyOnALinkThatTheyShare) {
  const EntryFigures apart = shared(thin_leaves).entries[0];
  EXPECT_EQ(apart.step(), apart.packed_step);
  EXPECT_EQ(apart.step_alone(), apart.packed_step);
  // The second job straddles two leaves, and the fifth the next two.
  const ClusterOutcome straddling = shared(thin_leaves, {"scheduler=fifo", "jobs.a.count=6"});
  EXPECT_GT(straddling.gpu_time[GpuUse::placement], Seconds());
  EXPECT_EQ(straddling.gpu_time[GpuUse::neighbours], Seconds());

  const Sets crossing{"scheduler=fifo", "jobs.a.gpus=32", "jobs.a.training.global_batch=32"};
  const EntryFigures beside = shared(thin_leaves, crossing).entries[0];
  EXPECT_THAT(*beside.step() / *beside.step_alone(), testing::AllOf(testing::Gt(1.4), testing::Le(2)));
  const EntryFigures wide =
      shared(thin_leaves, {crossing[0], crossing[1], crossing[2], "platform.fabric.oversubscription=1"})
          .entries[0];
  EXPECT_THAT(*wide.step() / *wide.step_alone(), within(0.005, 1));
}

TEST(SharedCluster, SavesThatCoincideShareTheStore) {
  const auto saving = [](int count) {
    const ClusterOutcome outcome =
        shared(thin_leaves, {fmt::format("jobs.a.count={}", count),
                             "jobs.a.checkpoint={mode: sync, interval: 10min, coordination: 0}",
                             "jobs.a.checkpoint.write_rate=1TB/s", "jobs.a.checkpoint.copy_rate=1TB/s",
                             "jobs.a.training.duration=null", "jobs.a.training.steps=20000",
                             "platform.storage.write_bandwidth=2GB/s"});
    return outcome.gpu_time[GpuUse::saving] / count;
  };
  EXPECT_THAT(saving(2) / saving(1), within(0.05, 2));
}

TEST(SharedCluster, VariantsMeetTheSameArrivalsAndFaultsOnAnyNumberOfCores) {
  const std::string file =
      "platform: {gpu: h100-sxm, nodes: 8}\nfailures: {scale: 30}\njobs: {a: {gpus: 8, duration: 3h, every: "
      "1h}}\nsimulation: {duration: 20d, replicas: 3}";
  const ClusterResult result = cluster_of(file, {}, {"scheduler=slurm,kai"});
  EXPECT_EQ(result.variants[0].all.jobs, result.variants[1].all.jobs);
  EXPECT_EQ(result.variants[0].faults, result.variants[1].faults);
  EXPECT_EQ(printed(result), printed(cluster_of(file, {}, {"scheduler=slurm,kai"}, 1)));
}

/// No node ever holds more than its GPUs.
bool is_overbooked(const ClusterOutcome& outcome) {
  std::map<std::pair<int, Seconds>, double> changes;
  for (const Attempt& each : outcome.attempts) {
    for (const int node : each.nodes) {
      changes[{node, each.start}] += each.gpus / std::ssize(each.nodes);
      changes[{node, each.end}] -= each.gpus / std::ssize(each.nodes);
    }
  }
  double held = 0;
  return std::ranges::any_of(changes, [&](const auto& change) { return (held += change.second) > 8.001; });
}

TEST(SharedCluster, EveryGpuSecondHasOneCause) {
  for_all(60, [] {
    std::string file = fmt::format(
        "platform: {{gpu: h100-sxm, nodes: 8, fabric: {{nodes_per_leaf: 2}}}}\nfailures: {{base: {}, scale: "
        "{}}}\n",
        any_word({"llama3", "llama3-fabric"}), any_among({0, 30, 300}));
    file += fmt::format("scheduler: {{base: {}, backfill: {}, placement: {}, min_runtime: {}}}\n",
                        any_word({"slurm", "kai", "kai", "fifo", "sjf"}), any_word({"true", "false"}),
                        any_word({"binpack", "spread", "tree", "block"}), any_word({"0", "1h"}));
    file += fmt::format("recovery: {{spares: {}, repair: 5h, load: 1min, policy: {}}}\n",
                        any_word({"0", "1", "unlimited"}), any_word({"wait", "shrink", "heal"}));
    file += fmt::format("simulation: {{duration: {}, replicas: 1, seed: {}}}\n", any_word({"3d", "null"}),
                        any_between(1, 1000));
    file += "queues: {a: {quota: 32}, b: {quota: 16, limit: 48}}\njobs:\n";
    for (int entry = 0; entry < 4; ++entry) {
      const std::string work =
          any_between(0, 1) == 0
              ? fmt::format("gpus: {}, duration: {{median: 1h, p95: 5h}}, save_every: {}",
                            any_word({"0.3", "1", "3", "8", "16"}), any_word({"null", "20min"}))
              : fmt::format("gpus: {}, training: {{step_time: 2s, {}}}, checkpoint: {{stall: 10s}}",
                            any_among({16, 32}), any_word({"duration: 4h", "steps: 5000"}));
      file +=
          fmt::format("  j{}: {{{}, count: 25, every: 2h, queue: {}, priority: {}, time_limit: {}}}\n", entry,
                      work, any_word({"a", "b"}), any_among({50, 50, 75, 100}), any_word({"null", "2h"}));
    }
    RC_LOG() << file;
    const ClusterOutcome outcome = shared(file);
    RC_ASSERT(std::abs(outcome.gpu_time.sum() / (outcome.span * outcome.gpus) - 1) < 1e-9);
    RC_ASSERT(std::ranges::min(outcome.gpu_time.values).value() > -1e-3);
    RC_ASSERT(!is_overbooked(outcome));
    if (outcome.cluster->duration) return;
    Seconds waited;
    Seconds last_end;
    for (const Attempt& each : outcome.attempts)
      waited += each.start - (each.number == 1 ? each.submit : last_end), last_end = each.end;
    RC_ASSERT(std::abs((waited - outcome.all.waits.sum()).value()) < 1e-3);
  });
}

TEST(SharedCluster, EveryMixOfASchedulersPartsEnds) {
  for_all(150, [] {
    const auto flag = [] { return any_word({"true", "false"}); };
    std::string file = fmt::format(
        "platform: {{gpu: h100-sxm, nodes: 4}}\nfailures: none\nqueues: {{a: {{quota: 8}}, b: {{quota: 16, "
        "weight: 2}}}}\n"
        "scheduler: {{order: {}, blocking: {}, backfill: {}, placement: {}, fractions: {}, preemption: {}, "
        "reclaim: {}, consolidation: {}, min_runtime: {}, requeue_delay: {}}}\n"
        "simulation: {{replicas: 1, seed: {}}}\njobs:\n",
        any_word({"submit", "duration", "priority", "fair-share"}), flag(), flag(),
        any_word({"binpack", "spread", "tree", "block"}), flag(),
        any_word({"none", "any-queue", "own-queue"}), flag(), flag(), any_word({"0", "10min"}),
        any_word({"0", "2min"}), any_between(1, 1000));
    for (int entry = 0; entry < 4; ++entry)
      file += fmt::format(
          "  j{}: {{gpus: {}, duration: {{median: 1h, p95: 3h}}, count: 8, every: 30min, queue: {}, "
          "priority: {}}}\n",
          entry, any_word({"0.5", "2", "8", "16"}), any_word({"a", "b"}), any_among({50, 75, 100}));
    RC_LOG() << file;
    RC_ASSERT(std::ranges::count(shared(file).attempts, Ending::completed, &Attempt::ending) == 32);
  });
}

TEST(SharedCluster, TheAcmeMixHasItsPublishedStatistics) {
  const Cluster cluster = load_cluster(load_scenario_tree(in_project("scenarios/cluster/acme.yaml"))).cluster;
  double jobs = 0;
  double gpus = 0;
  double short_ones = 0;
  Seconds time;
  Seconds gpu_time;
  for (const JobEntry& entry : cluster.entries) {
    const double count = *cluster.duration / *entry.every;
    jobs += count;
    gpus += count * entry.request.gpus;
    time += count * entry.duration.mean();
    gpu_time += count * entry.request.gpus * entry.duration.mean();
    short_ones +=
        count *
        std::erfc(std::log(entry.duration.median / Seconds(122)) / entry.duration.sigma / std::sqrt(2)) / 2;
  }
  EXPECT_THAT(jobs, within(0.01, 663'813));
  EXPECT_THAT(gpus / jobs, within(0.01, 5.68));
  EXPECT_THAT(time.value() / jobs, within(0.01, 1414));
  EXPECT_THAT(gpu_time.value() / jobs, within(0.01, 32'400));
  EXPECT_NEAR(short_ones / jobs, 0.5, 0.01);
}

}  // namespace
}  // namespace trainsim
