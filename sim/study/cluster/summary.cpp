#include "sim/cluster/plain_jobs.hpp"
#include "sim/study/cluster/cluster.hpp"

namespace trainsim {
namespace {

double share_of(const ClusterTrial& trial, Seconds gpu_time) {
  return trial.span > Seconds() ? gpu_time / trial.gpu_time.sum() : 0;
}

/// The means are over all the trials, and the percentiles over the jobs of the first.
std::vector<WaitsBySize> waits_by_size(const Cluster& cluster, const ClusterTrials& trials) {
  struct Found {
    std::vector<double> gpus, simulated, recorded;
  };
  std::map<std::size_t, Found> classes;
  for (const JobWait& each : trials.front().waits) {
    const JobRequest& job =
        cluster.entries[each.entry].requests()[request_of(cluster, {{}, {}, each.entry, each.index})];
    Found& found = classes[size_class(job.gpus)];
    found.gpus.push_back(job.gpus);
    found.simulated.push_back(each.wait.value());
    if (job.recorded_wait) found.recorded.push_back(job.recorded_wait->value());
  }
  std::vector<WaitsBySize> sizes;
  for (const auto& [number, found] : classes) {
    const auto [fewest, most] = std::ranges::minmax(found.gpus);
    sizes.push_back(
        {fewest, most, static_cast<int>(found.gpus.size()), spread_of<Seconds>(found.simulated),
         found.recorded.empty() ? std::nullopt : std::optional(spread_of<Seconds>(found.recorded))});
    JobTally all;
    for (const ClusterTrial& trial : trials) {
      if (number < trial.sizes.size()) all.add(trial.sizes[number]);
    }
    sizes.back().simulated.mean = all.mean_wait();
    sizes.back().jobs = static_cast<int>(std::lround(all.jobs / static_cast<double>(trials.size())));
  }
  return sizes;
}

void describe_entries(ClusterOutcome& outcome, const ClusterSetup& setup, const std::vector<JobWait>& waits) {
  const Cluster& cluster = *setup.cluster;
  std::vector<std::vector<double>> recorded(cluster.entries.size());
  for (const JobWait& each : waits) {
    const std::vector<JobRequest>& history = cluster.entries[each.entry].history;
    if (!history.empty() && history[each.index].recorded_wait)
      recorded[each.entry].push_back(history[each.index].recorded_wait->value());
  }
  for (std::size_t index = 0; index < cluster.entries.size(); ++index) {
    EntryFigures& figures = outcome.entries[index];
    figures.never_placed = static_cast<int>(std::ranges::count(setup.entries[index].kinds, absent));
    if (setup.entries[index].training) figures.packed_step = setup.entries[index].training->step;
    if (!recorded[index].empty()) figures.recorded_wait = spread_of<Seconds>(recorded[index]).mean;
  }
}

void judge_entries(ClusterOutcome& outcome, const Cluster& cluster) {
  constexpr double telling_share = 0.05;
  for (std::size_t index = 0; index < cluster.entries.size(); ++index) {
    const EntryFigures& figures = outcome.entries[index];
    const JobEntry& entry = cluster.entries[index];
    const std::string key = "jobs." + entry.name;
    if (figures.jobs == 0 && figures.never_placed == 0 && entry.count != 0)
      outcome.warn(Concern::no_effect, key,
                   "{}: nothing arrives before the simulation ends. Lengthen simulation.duration.", key);
    if (figures.given_up > 0)
      outcome.warn(Concern::hopeless, key,
                   "{}: {} of {} jobs gave up after {} faults with no progress. A plain job starts from "
                   "nothing unless it has save_every.",
                   key, show(figures.given_up), show_count(figures.jobs), PlainJobs::most_fruitless_attempts);
    if (figures.still_waiting > telling_share * figures.jobs &&
        (figures.still_waiting >= 1 || figures.started < figures.jobs / 2))
      outcome.warn(Concern::imprecise, key,
                   "{}: {} of its jobs still wait at the end. Their waits count only so far, so the true "
                   "ones are longer.",
                   key, show_percent(figures.still_waiting / figures.jobs, 0));
  }
}

void note_assumptions(ClusterOutcome& outcome, const ClusterSetup& setup) {
  const Cluster& cluster = *setup.cluster;
  const auto any_job = [&](auto test) {
    return std::ranges::any_of(
        cluster.entries, [&](const JobEntry& entry) { return std::ranges::any_of(entry.requests(), test); });
  };
  if (std::ranges::any_of(cluster.entries, [](const JobEntry& entry) { return !entry.scenario; }))
    outcome.notes.emplace_back(
        "A plain job takes its duration wherever it is, and has no traffic. Only scenario jobs are slowed by "
        "placement and neighbours.");
  if (cluster.policy.backfill && any_job([](const JobRequest& job) { return job.time_limit == forever; }))
    outcome.notes.emplace_back(
        "Backfill knows the duration of a job that has no time_limit. Real limits are looser.");
  if (any_job([](const JobRequest& job) { return job.gpus < 1; }))
    outcome.notes.emplace_back(
        cluster.policy.fractions
            ? "Jobs that share a GPU are taken not to slow each other."
            : "This scheduler gives a fraction a whole GPU; the rest of it counts as reserved.");
  if (!cluster.policy.minds_quotas() &&
      std::ranges::any_of(cluster.queues, [](const scheduling::Queue& queue) {
        return queue.quota > 0 && queue.quota != scheduling::unlimited;
      }))
    outcome.notes.push_back(
        fmt::format("{} has no quotas; it keeps to each queue's limit. kai has both.", cluster.policy.name));
  if (!cluster.platform->stock_xml.empty() &&
      std::ranges::any_of(cluster.entries, [](const JobEntry& entry) { return entry.scenario.has_value(); }))
    outcome.warn(Concern::not_modelled, "platform",
                 "on a stock SimGrid platform, jobs do not slow each other. Use a blueprint to see that.");
}

}  // namespace

double goodput_of(const ClusterTrial& trial) { return share_of(trial, trial.gpu_time[GpuUse::productive]); }

JobTally all_jobs_of(const ClusterTrial& trial) {
  JobTally all;
  for (const JobTally& entry : trial.entries) all.add(entry);
  return all;
}

void sum_up(ClusterOutcome& outcome, const ClusterSetup& setup, ClusterTrials& trials) {
  const Cluster& cluster = *setup.cluster;
  const double weight = 1.0 / static_cast<double>(trials.size());
  outcome.gpus = setup.gpus;
  outcome.trials = static_cast<int>(trials.size());
  outcome.entries.resize(cluster.entries.size());
  outcome.queues.resize(cluster.queues.size());
  std::vector<double> completions;
  for (const ClusterTrial& trial : trials) {
    const JobTally all = all_jobs_of(trial);
    outcome.all.add(all, weight);
    outcome.span += trial.span * weight;
    outcome.faults += trial.faults * weight;
    for (const GpuUse use : all_of<GpuUse>()) outcome.gpu_time[use] += trial.gpu_time[use] * weight;
    for (std::size_t entry = 0; entry < trial.entries.size(); ++entry)
      outcome.entries[entry].add(trial.entries[entry], weight);
    for (int queue = 0; queue < std::ssize(trial.queues); ++queue)
      up_from(cluster.queues, queue,
              [&](int above) { outcome.queues[above].add(trial.queues[queue], weight); });
    if (all.completed > 0) completions.push_back(all.completion.value() / all.completed);
  }
  const auto whole = [](const ClusterTrial& each) { return each.gpu_time.sum().value(); };
  outcome.allocation = spread_of_share(
      trials, [](const ClusterTrial& each) { return all_jobs_of(each).held.value(); }, whole);
  outcome.goodput = spread_of_share(
      trials, [](const ClusterTrial& each) { return each.gpu_time[GpuUse::productive].value(); }, whole);
  outcome.wait = spread_of<Seconds>(
      trials, [](const ClusterTrial& each) { return all_jobs_of(each).mean_wait().value(); });
  outcome.wait.mean = outcome.all.mean_wait();
  if (!completions.empty()) outcome.completion = spread_of<Seconds>(completions);

  ClusterTrial& first = trials.front();
  outcome.by_size = waits_by_size(cluster, trials);
  describe_entries(outcome, setup, first.waits);
  outcome.first_span = first.span;
  outcome.samples = std::move(first.samples);
  outcome.attempts = std::move(first.attempts);
  std::ranges::sort(outcome.attempts, {}, [](const Attempt& each) {
    return std::tie(each.submit, each.entry, each.index, each.number);
  });
  judge_entries(outcome, cluster);
  note_assumptions(outcome, setup);
}

}  // namespace trainsim
