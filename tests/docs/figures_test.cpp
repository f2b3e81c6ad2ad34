#include "sim/report/text/report.hpp"
#include "tests/docs/pages.hpp"
// Every result that the README and the guides quote.

namespace trainsim {
namespace {

using Settings = std::vector<std::string>;

Tree shipped(const std::string& name, const Settings& changes = {}) {
  return load_scenario_tree(in_project("scenarios/" + name + ".yaml"), changes);
}
RunOutcome outcome_of(const std::string& name, const Settings& changes = {}) {
  return run_study(load_scenario(shipped(name, changes)), {.jobs = 2});
}
std::string goodput(const std::string& name, const Settings& changes = {}) {
  return percent(outcome_of(name, changes).run.goodput.mean);
}
Seconds interval_of(const RunOutcome& outcome) {
  return outcome.step.time * outcome.saves[Store::shared]->every_steps;
}

TEST(Readme, QuotesTheProgramAndTheAccuracyPage) {
  const Report report = report_of(outcome_of("llama3-405b"));
  expect_says("README.md", "``` llama3-405b: {} goodput {} ```",
              {report.headline.substr(13, report.headline.rfind(' ') - 13), report.verdict[0]}, "(.+)");
  const std::string accuracy = project_text("docs/accuracy.md");
  const auto cell = [&](const std::string& after, const std::string& row, int column) {
    const std::string_view rest = std::string_view(accuracy).substr(accuracy.find(row, accuracy.find(after)));
    return std::string(trim(split(rest, '|')[column]));
  };
  expect_says("README.md", "is off by {} on average for dense models, and by {} for mixtures",
              {cell("Mean", "Dense: step time", 3), cell("Mean", "MoE: step time", 3)});
  expect_says("README.md", "40% MFU is off by {} and {}. `run`",
              {cell("Dense: step time", "by 6ND", 3), cell("MoE: step time", "by 6ND", 3)});
  expect_says("README.md", "which held {} of those dense", {cell("Median reach", "Dense", 2)});
  expect_says("README.md", "its range holds {} such runs, but its median is {} from",
              {cell("Runs inside", "As fitted", 2), cell("Runs inside", "As fitted", 1)});
}

const std::string failures_guide = "docs/guides/failures.md";

std::vector<std::string> goodput_cells(const Spread<double>& goodput) {
  return {percent(goodput.mean), percent(goodput.p50), percent(goodput.p05), percent(goodput.p95)};
}

TEST(FailuresGuide, QuotesTheDefaultsAndWhatMeasuringDoes) {
  const RunOutcome usual = outcome_of("first-job");
  expect_says(failures_guide, "it trains 1T tokens in {} ({} to {}). ```",
              {show(usual.run.wall_time.mean), show(usual.run.finish->p05), show(usual.run.finish->p95)});
  Settings given;
  for (const auto& [row, change] : {std::pair<std::string, std::string>{"Nothing", "failures=typical"},
                                    {"`recovery.fix: 2h`", "recovery.fix=2h"},
                                    {"and `failures: {base: typical, stop_mtbf: 4d, job_mtbf: 3d}`",
                                     "failures={stop_mtbf: 4d, job_mtbf: 3d}"}}) {
    given.push_back(change);
    expect_says(failures_guide, "| " + row + " | {} | {} | {} to {} |",
                goodput_cells(outcome_of("first-job", given).run.goodput));
  }
}

TEST(FailuresGuide, QuotesLlama3sIntervalAndLevers) {
  const TuneResult result = tuned(shipped("llama3-405b"));
  const TunedOption& best = result.options.front();
  expect_says(failures_guide,
              "is to save every {}, which gives {}. The optimum is flat: anything from {} to {} is",
              {show(best.interval), percent(best.goodput.mean), show(best.flat_from), show(best.flat_to)});
  expect_says(failures_guide, "every 30 minutes gives {}. ",
              {goodput("llama3-405b", {"checkpoint.interval=30min"})}, "([0-9.]+%)");
  std::string rows = "\n";
  for (const Lever& lever : result.levers)
    rows += fmt::format("| {} | {} | {} | {} |\n", lever.name, lever.change, percent(lever.goodput),
                        show(lever.saved));
  expect_says(failures_guide, "| Saves | |---|---|--:|--:|{}Each row", {rows + "\n"}, "((?s:.*?))");
}

TEST(FailuresGuide, QuotesRecoveriesAndWiring) {
  for (const std::string base : {"best", "automated", "on-call", "manual"}) {
    const std::string change = "recovery=" + base;
    expect_says(failures_guide, "| `" + base + "` | {} | {} |",
                {goodput("first-job", {change}), goodput("llama3-405b", {change})});
  }
  const auto median = [](const Settings& changes) {
    return percent(outcome_of("llama3-405b", changes).run.goodput.p50);
  };
  expect_says(failures_guide, "keeps {} with one port on each NIC, and {} with two",
              {median({"failures=typical"}), median({"failures=typical", "platform.nic.ports=2"})});
  expect_says(failures_guide, "each fault, keep {} with the restart",
              {goodput("failures/100k-gpus", {"recovery={policy: heal, replica_groups: 12, regroup: 3min}",
                                              "parallelism.shard_group=46"})});
}

TEST(FailuresGuide, QuotesLlama3sSpares) {
  for (const std::string spares : {"0", "1%", "2%", "3%"}) {
    const auto with = [&](const std::string& policy) {
      return goodput("llama3-405b", {"recovery.spares=" + spares, "recovery.policy=" + policy});
    };
    expect_says(failures_guide, "| " + spares + " | {} | {} |", {with("shrink"), with("wait")});
  }
  const LongRun bursty = outcome_of("failures/stragglers").run;
  expect_says(failures_guide, "of runs: {} nodes for",
              {show_whole(outcome_of("llama3-405b").run.spares_advice.nodes)});
  expect_says(failures_guide, "It needs {} spares, and reaches {} goodput",
              {show_whole(bursty.spares_advice.nodes), percent(bursty.goodput.mean)});
}

TEST(FailuresGuide, Quotes100kGpusAndSpotInstances) {
  const LongRun run = outcome_of("failures/100k-gpus").run;
  expect_says(failures_guide, "comes every {}, and a restart through the scheduler takes {}. ```",
              {show(run.job_mtbf), show(run.restart)});
  for (const auto& [row, changes] :
       {std::pair<std::string, Settings>{"`auto` | 2 TB/s", {}},
        {"1 min | 2 TB/s", {"recovery.restart=1min"}},
        {"1 min | 50 GB/s (`platform.storage`)",
         {"recovery.restart=1min", "platform.storage={write_bandwidth: 50GB/s, read_bandwidth: 50GB/s}"}}}) {
    expect_says(failures_guide, "| " + row + " | {} | {} |",
                {goodput("failures/100k-gpus", changes), goodput("failures/100k-gpus-in-memory", changes)});
  }
  const RunOutcome warned = outcome_of("failures/spot");
  const RunOutcome sudden = outcome_of("failures/spot", {"failures.causes.spot.notice=10s"});
  expect_says(failures_guide, "its restart: {} goodput", {percent(warned.run.goodput.mean)});
  expect_says(failures_guide, "falls from {} to {}, and goodput to {}. Both",
              {show(interval_of(warned)), show(interval_of(sudden)), percent(sudden.run.goodput.mean)});
}

const std::string sharing_guide = "docs/guides/sharing.md";

ClusterOutcome cluster_with(const std::string& name, const Settings& changes) {
  return cluster_study(Grid({}, 1), [&](int) { return load_cluster(shipped("cluster/" + name, changes)); },
                       {.jobs = 2})
      .variants.front();
}

TEST(SharingGuide, QuotesPlacement) {
  for (const std::string placement : {"binpack", "tree"}) {
    const ClusterOutcome outcome = cluster_with("placement", {"scheduler.placement=" + placement});
    const EntryFigures& jobs = outcome.entries[0];
    const GpuTime& time = outcome.gpu_time;
    expect_says(sharing_guide, "| `" + placement + "` | {} | {} | {} |",
                {shown(jobs.step()), shown(jobs.step_alone()),
                 percent((time[GpuUse::placement] + time[GpuUse::neighbours]) / time.sum())});
    if (placement == "tree")
      expect_says(sharing_guide, "Under one leaf the step takes {}. `within", {shown(jobs.step())});
  }
}

TEST(SharingGuide, QuotesFractionsAndQuotas) {
  for (const std::string fractions : {"false", "true"}) {
    const ClusterOutcome outcome = cluster_with("notebooks", {"scheduler.fractions=" + fractions});
    expect_says(sharing_guide, "| `" + fractions + "` | {} | {} |",
                {percent(outcome.allocation.mean), show(outcome.entries[1].mean_wait())});
  }
  for (const std::string quota : {"1024", "768"}) {
    const auto jobs =
        cluster_with("shared", {"simulation.duration=3d", "queues.research.quota=" + quota}).entries;
    expect_says(
        sharing_guide, "| " + quota + " | {} | {} | {} |",
        {fmt::format("{:.1f}", jobs[0].preemptions), percent(jobs[0].goodput()), show(jobs[1].mean_wait())});
  }
}

/// As `compare` draws them.
std::vector<Seconds> steps_of(const std::string& job, const Settings& changes) {
  Scenario scenario = load_scenario(shipped("topology/" + job, changes)).scenario;
  const bool is_random = scenario.main().job.layout.placement != Placement::packed ||
                         scenario.platform->network.routing == Routing::ecmp;
  return engine::map_in_workers(is_random ? 5 : 1, 2, [&](int draw) {
    scenario.seed += draw;
    return simulate_step(scenario.deploy()).time;
  });
}

double mean_step(const std::string& job, const Settings& changes) {
  const std::vector<Seconds> steps = steps_of(job, changes);
  return std::accumulate(steps.begin(), steps.end(), Seconds()).value() / std::ssize(steps);
}

TEST(TopologyGuide, QuotesEveryStep) {
  const std::string page = "docs/guides/topologies.md";
  const std::string thin = "platform.fabric.oversubscription=2";
  const std::string ecmp = "platform.fabric.routing=ecmp";
  const std::string racks = "platform.fabric.topology=top-of-rack";
  const std::string islands = "platform.fabric={gpus_per_pod: 1024, pod_oversubscription: 16}";
  const std::string random = "parallelism.placement=random";
  std::map<std::string, double> best;
  for (const auto& [row, changes] :
       {std::pair<std::string, Settings>{"Non-blocking | packed", {}},
        {"2:1 at the leaves | packed", {thin}},
        {"2:1 at the leaves | fragmented", {thin, "parallelism.placement=fragmented"}},
        {"2:1 at the leaves | random", {thin, random}},
        {"Non-blocking, ECMP | packed", {ecmp}},
        {"Non-blocking, ECMP | random", {ecmp, random}},
        {"Rail-only | packed", {"platform.fabric.topology=rail-only"}},
        {"Top-of-rack | packed", {racks}},
        {"Top-of-rack, 2:1, ECMP | packed", {racks, thin, ecmp}},
        {"Four islands, joined at 16:1 | packed", {islands}},
        {"Four islands, joined at 16:1 | random", {islands, random}}}) {
    const auto platform = load_scenario(shipped("topology/pipeline", changes)).scenario.platform;
    std::vector<std::string> cells{show(bill_of(*platform, platform->parts(), 1).price[BillPart::network])};
    for (const char* job : {"pipeline", "sharded", "experts"}) {
      const double step = mean_step(job, changes);
      cells.push_back(step > 1.025 * best.try_emplace(job, step).first->second ? "**" + show(step) + "**"
                                                                               : show(step));
    }
    expect_says(page, "| " + row + " | {} | {} | {} | {} |", cells);
  }
  const auto [luckiest, unluckiest] = std::ranges::minmax(steps_of("sharded", {ecmp, random}));
  expect_says(page, "takes anything from {} to {} by the luck", {show(luckiest), show(unluckiest)});
  const auto with_queue_pairs = [&](int count) {
    return show(
        mean_step("sharded", {ecmp, random, fmt::format("platform.fabric.paths_per_flow={}", count)}));
  };
  expect_says(page, "its step is {} s, and with 16 it is {} s.", {with_queue_pairs(1), with_queue_pairs(16)});
  expect_says(page, "is back at {} s.", {show(mean_step("four-islands", {"parallelism.order=tp-cp-pp-dp"}))});
}

TEST(TopologyGuide, QuotesPlanesAndSites) {
  const std::string page = "docs/guides/topologies.md";
  const auto price = [](const Settings& changes) {
    const auto platform = load_scenario(shipped("topology/pipeline", changes)).scenario.platform;
    return show(bill_of(*platform, platform->parts(), 1).price[BillPart::network]);
  };
  const std::string wide = "platform.fabric.switch_radix=128";
  expect_says(page, "is gone: it costs {}, and rail-only costs {}. -",
              {price({wide}), price({wide, "platform.fabric.topology=rail-only"})});
  const double one_site = mean_step("two-sites", {"platform.sites.count=1"});
  for (const auto& [row, change] : {std::pair<std::string, std::string>{"12.8 Tb/s", "name=wide"},
                                    {"3.2 Tb/s", "platform.sites.bandwidth=3.2Tbps"},
                                    {"1.6 Tb/s", "platform.sites.bandwidth=1.6Tbps"},
                                    {"12.8 Tb/s, with a window of 2 MB", "platform.sites.window=2MB"}}) {
    const auto ratio = [&, &given = change](const std::string& axis) {
      return fmt::format("{:.2f}",
                         mean_step("two-sites", {given, "parallelism.across_sites=" + axis}) / one_site);
    };
    expect_says(page, "| " + row + " | {} | {} |", {ratio("data"), ratio("pipeline")});
  }
}

TEST(ReinforcementGuide, QuotesTheSplitsAndTheGpus) {
  const std::string page = "docs/guides/reinforcement-learning.md";
  const auto step_with = [](Settings changes) {
    changes.emplace_back("failures=none");
    return outcome_of("reinforcement-learning", changes).step;
  };
  for (const std::string gpus : {"shared", "16", "32", "48"}) {
    const StepFigures step = step_with({"training.rl.generation.gpus=" + gpus});
    const RlStages& stages = step.cycle->stages;
    expect_says(page, "| `" + gpus + "` | {} | {} | {} |",
                {show(step.time), show(stages[RlStage::generate]),
                 show(stages[RlStage::logprobs] + stages[RlStage::train])});
  }
  for (const auto& [row, lengths] : {std::pair<std::string, std::string>{"3,200", "{mean: 3200}"},
                                     {"16,000", "{mean: 16000, max: 20000}"}}) {
    const std::string change = "training.rl.response_tokens=" + lengths;
    expect_says(
        page, "| " + row + " tokens | {} | {} |",
        {show(step_with({change}).time), show(step_with({change, "platform={gpu: gb300, nodes: 16}"}).time)});
  }
}

TEST(QuotesGuide, QuotesTheVerdict) {
  const PlanFile file(shipped("plans/quotes"));
  const Plan plan = load_plan(file);
  const Report report = report_of(plan_study(check_plan(plan), {.jobs = 2}));
  const std::string said = as_text({report.headline, report.verdict});
  expect_says("docs/guides/quotes.md", "and answers:{}![",
              {"\n\n" + replaced(said, RE2("(?m)^(.)"), "> \\1") + "\n"}, "((?s:.*?))");
}

}  // namespace
}  // namespace trainsim
