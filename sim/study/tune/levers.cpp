#include "sim/keys/tables.hpp"
#include "sim/study/layout/fitting.hpp"
#include "sim/study/tune/tune.hpp"

namespace trainsim {
namespace {

// A lever halves what it acts on, or goes as far as the best published practice where that is further.
constexpr Seconds restart_in_place = minute;       // ByteRobust.
constexpr Seconds quick_detection{30};             // ByteRobust.
constexpr Seconds short_timeout = 2 * minute;      // An assumption.
constexpr int usual_replica_groups = 12;           // Meta's, on 98,000 GPUs (arXiv 2602.00277).
constexpr double regroup_over_restart = 3.0 / 10;  // The same run.

/// Every lever meets the same faults, so this many place its gain to a few percent.
constexpr double faults_for_a_lever = 40'000;

template <class Value>
Change setting(const char* key, Value value) {
  std::string text = show(value);
  std::erase(text, ' ');
  return {key, text};
}

std::string from_to(Seconds before, Seconds after) {
  return fmt::format("{} in place of {}", show(after), show(before));
}

Lever faster_restart(const Recovery& recovery) {
  const Seconds now = recovery.restart->mean();
  const Seconds faster = std::min(restart_in_place, now / 2);
  return {"faster restart", from_to(now, faster), {setting("recovery.restart", faster)}};
}

Lever faster_detection(const Recovery& recovery) {
  const Seconds crash = std::min(quick_detection, recovery.detect / 2);
  const Seconds hang = std::min(short_timeout, recovery.collective_timeout / 2);
  return {"faster detection",
          fmt::format("a crash in {}, others sooner too", show(crash)),
          {setting("recovery.detect", crash), setting("recovery.collective_timeout", hang),
           setting("recovery.detect_corruption", recovery.detect_corruption / 2)}};
}

/// Measured times are taken to be bound by the store.
Lever faster_store(const Scenario& scenario) {
  const Storage& storage = scenario.platform->storage;
  const StorePolicy& shared = scenario.main().checkpoint.stores[Store::shared];
  Lever lever{
      "faster store",
      fmt::format("{} in place of {}", show(2 * storage.write_bandwidth), show(storage.write_bandwidth)),
      {setting("platform.storage.write_bandwidth", 2 * storage.write_bandwidth),
       setting("platform.storage.read_bandwidth", 2 * storage.read_bandwidth)}};
  const bool stalls_for_store = scenario.main().checkpoint.mode == SaveMode::sync ||
                                (!scenario.main().job.work().has_blocks() && !shared.durable_after);
  for (const auto& [key, time] :
       {std::pair{"checkpoint.stall", stalls_for_store ? shared.stall : std::nullopt},
        {"checkpoint.durable_after", shared.durable_after},
        {"recovery.load", scenario.recovery.load}}) {
    if (!time) continue;
    lever.change = "twice as fast, measured times too";
    lever.settings.push_back(setting(key, *time / 2));
  }
  return lever;
}

Lever more_spares(const PreparedRun& run, const Trials& trials) {
  const Spares& spares = run.scenario.recovery.spares;
  if (spares.kind == Spares::Kind::unlimited)
    return {"more spares", "they are unlimited already", {Change{"recovery.spares", "unlimited"}}};
  const SparesAdvice advice = advise_spares(trials, run.faults);
  if (spares.kind == Spares::Kind::placed) {
    const int domains = std::max(advice.domains, spares.domains + 1);
    return {"more spares",
            fmt::format("{} in place of {}", counted(domains, "domain"), spares.domains),
            {Change{"recovery.spares.domains", fmt::to_string(domains)}}};
  }
  const int now = run.faults.spares.nodes();
  const int nodes = std::max({advice.nodes, 2 * now, run.faults.spares.group});
  return {"more spares",
          fmt::format("{} in place of {}", counted(nodes, "node"), now),
          {Change{"recovery.spares", fmt::to_string(nodes)}}};
}

/// Each group must hold the whole state, so the sharding may have to change. Empty if no such layout fits.
std::optional<Lever> healing(const PreparedRun& run, bool has_open_layout) {
  const Scenario& scenario = run.scenario;
  const Layout& layout = scenario.main().job.layout;
  const bool is_sharded = scenario.main().job.work().has_blocks() && layout.sharding != Sharding::none;
  std::vector<int> counts;
  for (int groups = 2; groups <= std::min(layout.data, run.faults.fleet.nodes()); ++groups) {
    if (!is_sharded || layout.data % groups == 0) counts.push_back(groups);
  }
  std::ranges::stable_sort(
      counts, {}, [](int groups) { return std::abs(std::log(1.0 * groups / usual_replica_groups)); });
  for (const int groups : counts) {
    Job job = scenario.main().job;
    const int sharing = layout.shard_group > 0 ? layout.shard_group : layout.data;
    const bool reshards = is_sharded && sharing > layout.data / groups;
    if (reshards) job.layout.shard_group = layout.data / groups;
    if (groups > layout.data / replicas_per_unit(job.layout)) continue;
    if (reshards && (scenario.lists_phases || find_layout_problem(job) || !fits(scenario.deploy(job))))
      continue;
    Lever lever{"healing",
                fmt::format("only one of {} groups restarts", groups),
                {Change{"recovery.policy", "heal"}, Change{"recovery.replica_groups", fmt::to_string(groups)},
                 setting("recovery.regroup", run.setup.recovery.restart->mean() * regroup_over_restart)}};
    if (reshards && has_open_layout) {
      std::ranges::move(changes_from_auto(job.choice()), std::back_inserter(lever.settings));
    } else if (reshards) {
      lever.settings.push_back(Change{"parallelism.shard_group", fmt::to_string(job.layout.shard_group)});
    }
    return lever;
  }
  return std::nullopt;
}

std::vector<Lever> levers_for(const PreparedRun& run, const Trials& trials, bool has_open_layout) {
  const Scenario& scenario = run.scenario;
  const Recovery& recovery = run.setup.recovery;
  const CheckpointPolicy& checkpoint = run.main().checkpoint;
  const bool has_stops = std::ranges::any_of(run.faults.causes, &Cause::needs_fix);
  Lever fewer_faults{"fewer faults",
                     "half as many",
                     {Change{"failures.scale", fmt::to_string(scenario.failures.scale / 2)}}};
  if (has_stops)
    fewer_faults.settings.push_back(
        Change{"failures.stop_scale", fmt::to_string(scenario.failures.stop_scale * 2)});
  std::vector<Lever> levers{faster_restart(recovery), faster_detection(recovery), faster_store(scenario),
                            more_spares(run, trials), fewer_faults};
  if (!checkpoint.stores[Store::memory].enabled)
    levers.push_back({"copies in memory",
                      "two of each shard, in host memory",
                      {Change{"checkpoint.tiers.memory.copies", "2"}}});
  if (recovery.policy != ShortagePolicy::heal) {
    if (const std::optional<Lever> lever = healing(run, has_open_layout)) levers.push_back(*lever);
  }
  if (has_stops) {
    const Seconds now = recovery.mean_fix();
    levers.push_back({"shorter stops for bugs", from_to(now, now / 2), {setting("recovery.fix", now / 2)}});
  }
  if (recovery.response.median > Seconds())
    levers.push_back(
        {"automatic restarts", "nobody has to answer a fault", {Change{"recovery.response", "0"}}});
  if (scenario.main().job.work().has_blocks() && !checkpoint.stores[Store::shared].durable_after) {
    const Seconds now = coordination_time(checkpoint, run.faults.fleet.gpus);
    levers.push_back(
        {"quicker planning of saves", from_to(now, now / 2), {setting("checkpoint.coordination", now / 2)}});
  }
  if (checkpoint.stores[Store::shared].interval)
    levers.push_back(
        {"a better interval", "the optimum for these faults", {Change{"checkpoint.interval", "auto"}}});
  return levers;
}

/// The job as it is.
struct Baseline {
  const PreparedRun& run;
  const Trials& trials;
  Seconds work;
};

/// A lever is priced on the cluster as it is, so that what it saves is the most that it is worth paying. With
/// fewer faults, that cluster needs fewer spares.
int spares_to_pay_for(const PreparedRun& variant, const Trials& sample, const Baseline& base) {
  const int now = paid_spares(base.trials, base.run.faults);
  if (variant.scenario.failures.scale == base.run.scenario.failures.scale) return now;
  const Trials before(base.trials.begin(),
                      base.trials.begin() + std::min(std::ssize(sample), std::ssize(base.trials)));
  return std::max(0, now - paid_spares(before, base.run.faults) + paid_spares(sample, variant.faults));
}

std::optional<Lever> judged(Lever lever, const PreparedRun& variant, const Baseline& base, int jobs) {
  const PreparedRun& run = base.run;
  const Trials sample =
      simulate_patiently(variant, variant.setup, trials_for_faults(run, faults_for_a_lever), jobs);
  const std::optional<RunBreakdown> time = time_for_work(sample, base.trials);
  if (!time) return std::nullopt;
  lever.goodput = goodput_of(base.trials).mean;
  const double gain = Seconds(1) / time->sum() - lever.goodput;
  const double step_ratio = variant.main_setup().step / run.main_setup().step;
  // Sampling must not rank levers that do nothing.
  if (std::abs(gain) < 1e-9 && step_ratio == 1) return lever;
  const RunBreakdown now = mean_breakdown(base.trials);
  const Dollars before = run.site(paid_spares(base.trials, run.faults)).cost(now).total() *
                         (base.work / now[RunPart::productive]);
  const Dollars after =
      run.site(spares_to_pay_for(variant, sample, base)).cost(*time).total() * base.work.value() * step_ratio;
  lever.goodput += gain;
  lever.gain = gain;
  lever.saved = before - after;
  return lever;
}

}  // namespace

std::vector<Lever> try_levers(const PreparedRun& run, const Trials& trials, Seconds work,
                              const SettingsLoader& load, const StudyOptions& options) {
  if (mean_breakdown(trials)[RunPart::productive] == Seconds()) return {};
  const std::vector<Lever> untried = levers_for(run, trials, load({}).main().open.layout);
  std::vector<std::optional<Lever>> tried(untried.size());
  study_each(std::ssize(untried), {options.jobs, false, options.on_progress}, "trying levers",
             [&](int index, const StudyOptions& own) {
               try {
                 const PreparedRun variant(load(untried[index].settings), run, own);
                 tried[index] = judged(untried[index], variant, {run, trials, work}, own.jobs);
               } catch (const InputError&) {
                 // The scenario does not allow this lever.
                 tried[index].reset();
               }
             });
  std::vector<Lever> levers;
  for (const std::optional<Lever>& lever : tried) {
    if (lever) levers.push_back(*lever);
  }
  std::ranges::stable_sort(levers, std::greater(), &Lever::saved);
  return levers;
}

}  // namespace trainsim
