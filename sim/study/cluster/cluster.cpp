#include "sim/study/cluster/cluster.hpp"

#include "models/limits.hpp"
#include "sim/cluster/cluster_trials.hpp"

namespace trainsim {
namespace {

/// About how many plain jobs' worth of work one trial is.
double effort_of(const ClusterSetup& setup) {
  // A scenario job may have its step simulated several times.
  constexpr double for_a_step = 1000;
  const Cluster& cluster = *setup.cluster;
  double jobs = 0;
  double effort = 0;
  Seconds last;
  Seconds work;
  for (std::size_t index = 0; index < cluster.entries.size(); ++index) {
    const JobEntry& entry = cluster.entries[index];
    const std::optional<TrainingSetup>& training = setup.entries[index].training;
    const double in_time =
        entry.every && cluster.duration ? *cluster.duration / *entry.every : scheduling::unlimited;
    const double count = std::min(in_time, entry.count   ? *entry.count
                                           : entry.every ? in_time
                                                         : 1.0 * std::ssize(entry.requests()));
    if ((jobs += count) > limits::jobs)
      throw InputError(Location{cluster.name}.at("jobs." + entry.name),
                       "about {} jobs is past the limit of {}. Shorten simulation.duration, or let fewer "
                       "arrive.",
                       show_count(jobs), show_count(limits::jobs));
    effort += count * (training && training->scenario.main().job.work().has_blocks() &&
                               entry.request.gpus > setup.floor.gpus_per_node
                           ? for_a_step
                           : 1);
    for (const JobRequest& job : entry.requests()) {
      const Seconds duration = training                ? training->job.ideal_length()
                               : entry.history.empty() ? entry.duration.mean()
                                                       : job.duration;
      last = std::max(last, job.submit + entry.every.value_or(Seconds()) * count + duration);
      work += duration * std::min(1.0, job.gpus / setup.gpus) * count / std::ssize(entry.requests());
    }
  }
  return effort + cluster.duration.value_or(std::min(longest_run, std::max(last, work))) /
                      mtbf_of(setup.faults.causes);
}

bool has_chance(const ClusterSetup& setup) {
  return mtbf_of(causes_for_job(setup.cluster->failures, setup.faults.fleet)) != forever ||
         std::ranges::any_of(setup.cluster->entries,
                             [](const JobEntry& entry) { return entry.every || entry.duration.sigma > 0; });
}

/// The same for every variant that does not say, so that they can be paired.
std::vector<int> trials_for(const std::vector<ClusterSetup>& setups) {
  constexpr double affordable_effort = 200'000;

  std::vector<double> efforts(setups.size());
  std::ranges::transform(setups, efforts.begin(), effort_of);
  const double usual =
      std::ranges::any_of(setups, has_chance)
          ? std::clamp(affordable_effort / std::ranges::max(efforts), 1.0, 1.0 * most_usual_trials)
          : 1;
  std::vector<int> trials;
  double total = 0;
  for (std::size_t index = 0; index < setups.size(); ++index)
    total +=
        efforts[index] * trials.emplace_back(setups[index].cluster->trials.value_or(static_cast<int>(usual)));
  if (total > limits::simulated_jobs)
    throw InputError(Location{setups.front().cluster->name}.at("simulation"),
                     "the work of about {} plain jobs and faults is past the limit of {}. Use fewer "
                     "trials or variants, or a shorter duration.",
                     show_count(total), show_count(limits::simulated_jobs));
  return trials;
}

std::vector<ClusterTrials> simulate_variants(const std::vector<ClusterSetup>& setups,
                                             const StudyOptions& options) {
  struct Task {
    std::size_t setup;
    int first, end;
  };
  std::vector<Task> tasks;
  for (std::size_t setup = 0; const int trials : trials_for(setups)) {
    const int parts = std::min(trials, options.jobs);
    for (int part = 0; part < parts; ++part)
      tasks.push_back({setup, trials * part / parts, trials * (part + 1) / parts});
    ++setup;
  }
  const engine::SharedProgress progress(std::ssize(tasks),
                                        [&](double share) { options.report("running the cluster", share); });
  auto results = engine::map_in_workers(std::ssize(tasks), options.jobs, [&](int index) {
    const Task& task = tasks[index];
    return simulate_cluster(setups[task.setup], task.first, task.end, options.keep_timeline,
                            [&](double share) { progress.set(index, share); });
  });
  std::vector<ClusterTrials> trials(setups.size());
  for (std::size_t index = 0; index < tasks.size(); ++index)
    std::ranges::move(results[index], std::back_inserter(trials[tasks[index].setup]));
  return trials;
}

void pair_with(ClusterOutcome& outcome, const ClusterTrials& own, const ClusterTrials& first,
               double first_goodput) {
  std::vector<double> goodputs;
  std::vector<double> waits;
  for (std::size_t trial = 0; trial < std::min(own.size(), first.size()); ++trial) {
    goodputs.push_back(goodput_of(own[trial]) - goodput_of(first[trial]));
    waits.push_back((all_jobs_of(own[trial]).mean_wait() - all_jobs_of(first[trial]).mean_wait()).value());
  }
  outcome.goodput_gain = spread_of(goodputs);
  outcome.goodput_gain.mean = outcome.goodput.mean - first_goodput;
  outcome.wait_added = spread_of<Seconds>(waits);
}

}  // namespace

std::string ClusterOutcome::job_of(const Attempt& attempt) const {
  const JobEntry& entry = cluster->entries[attempt.entry];
  if (!entry.history.empty()) return entry.history[attempt.index].id;
  return entry.every || entry.count > 1 ? fmt::format("{}-{}", entry.name, attempt.index + 1) : entry.name;
}

ClusterResult cluster_study(const Grid& grid, const std::function<LoadedCluster(int)>& load,
                            const StudyOptions& options) {
  std::vector<std::shared_ptr<LoadedCluster>> loaded(grid.size());
  for (int point = 0; point < grid.size(); ++point)
    loaded[point] = std::make_shared<LoadedCluster>(load(point));
  std::vector<ClusterSetup> setups;
  std::vector<std::pair<std::string, const Remarks*>> remarks;
  for (const auto& each : loaded) {
    setups.push_back(set_up_cluster(*each, options));
    remarks.emplace_back(grid.label(std::ssize(remarks)), &each->reading);
  }
  if (options.on_warning) std::ranges::for_each(gather_warnings(remarks), options.on_warning);
  std::vector<ClusterTrials> trials = simulate_variants(setups, options);

  ClusterResult result;
  result.variants.resize(grid.size());
  for (int point = 0; point < grid.size(); ++point) {
    const Cluster& cluster = loaded[point]->cluster;
    ClusterOutcome& outcome = result.variants[point];
    static_cast<Remarks&>(outcome) = loaded[point]->reading;
    static_cast<Inputs&>(outcome) = {grid.keys().empty() ? cluster.name : grid.label(point),
                                     loaded[point]->reading.settings, cluster.seed};
    outcome.cluster = {loaded[point], &cluster};
    sum_up(outcome, setups[point], trials[point]);
    pair_with(outcome, trials[point], trials.front(), result.variants.front().goodput.mean);
    if (outcome.trials == 1 && has_chance(setups[point]))
      outcome.notes.emplace_back(
          "This is one draw of the arrivals and faults. Raise simulation.replicas to see their spread.");
    remarks[point].second = &outcome;
    std::ranges::copy_if(outcome.notes, std::back_inserter(result.notes), [&](const std::string& note) {
      return std::ranges::count(result.notes, note) == 0;
    });
  }
  result.warnings = gather_warnings(remarks);
  return result;
}

}  // namespace trainsim
