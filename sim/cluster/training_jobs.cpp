#include "sim/cluster/training_jobs.hpp"

#include <numeric>

namespace trainsim {

TrainingJobs::TrainingJobs(const ClusterSetup& setup, engine::Clock& clock, SchedulerActor& scheduler,
                           ClusterTrial& tally, PlacedSteps& steps, int trial)
    : setup_(setup),
      clock_(clock),
      scheduler_(scheduler),
      tally_(tally),
      steps_(steps),
      operator_(setup.faults.operator_of(trial)),
      luck_(mix(mix(setup.cluster->seed, "jobs"), trial)),
      link_loads_(setup.cluster->platform->fabric.links.size()) {}

void TrainingJobs::load_links(const TrainingJob& job, double sign) {
  for (const LinkLoad& load : job.placed->alone->links)
    link_loads_[job.placed->footprint.links[load.link]] += sign * load.mean_load;
  has_changed_ = true;
}

void TrainingJobs::start(ClusterJob& job) {
  const auto on_leaving = [this](TrainingJob& leaving) {
    load_links(leaving, -1);
    leaving.placed.reset();
  };
  const std::uint64_t luck = mix(mix(luck_, job.arrival.entry), job.arrival.index);
  TrainingJob& started =
      jobs_.try_emplace(job.number(), setup_, clock_, scheduler_, tally_, job, operator_, luck, on_leaving)
          .first->second;
  started.resume();
  started.placed = steps_.place(job.arrival.entry, scheduler_.seats_of(job));
  load_links(started, 1);
}

/// Each job counts its own causes, which the cluster's are matched to by name.
void TrainingJobs::suffer(ClusterJob& job, const Incident& incident, int node) {
  TrainingJob& hit = jobs_.at(job.number());
  Incident own = incident;
  if (incident.kind != Incident::Kind::news) {
    const Cause& cause = setup_.faults.causes[incident.cause];
    const std::vector<Cause>& causes = hit.setup().faults.causes;
    const auto same = std::ranges::find_if(
        causes, [&](const Cause& each) { return each.name == cause.name && each.stream == cause.stream; });
    own.cause = static_cast<int>(same - causes.begin());
    // It uses no such part of the fabric.
    if (same->mtbf == forever && !incident.takes_nodes) return;
  }
  hit.suffer(own, node);
  has_changed_ = true;
}

/// The store is shared equally among the saves that are under way. Jobs that have kept step since they
/// started save together, and any other is met for the share of its time that it writes.
std::vector<double> TrainingJobs::storage_drags(std::span<TrainingJob* const> jobs) const {
  constexpr int rounds = 8;
  const auto cycle_of = [](const TrainingSetup& setup) {
    return setup.step * setup.save.every_steps + setup.save.cost;
  };
  std::map<std::pair<Seconds, Seconds>, int> numbers;
  std::vector<int> cohort_of;
  std::vector<int> sizes(jobs.size());
  for (const TrainingJob* job : jobs) {
    cohort_of.push_back(
        numbers.try_emplace({job->training_since, cycle_of(job->setup())}, numbers.size()).first->second);
    sizes[cohort_of.back()] += job->setup().at_store > Seconds() ? 1 : 0;
  }
  std::vector<double> drags(jobs.size());
  std::vector<double> writing(numbers.size());
  for (int round = 0; round < rounds; ++round) {
    const std::vector<double> before = std::exchange(writing, std::vector<double>(numbers.size()));
    const double all = std::accumulate(before.begin(), before.end(), 0.0);
    for (std::size_t index = 0; index < jobs.size(); ++index) {
      const TrainingSetup& setup = jobs[index]->setup();
      const CheckpointPolicy& policy = setup.scenario.main().checkpoint;
      const int cohort = cohort_of[index];
      const Seconds shared = setup.at_store * (sizes[cohort] + all - before[cohort]);
      // A write that its own nodes hold back loses nothing until the store is the slower.
      const Seconds own = std::max(setup.at_store, setup.at_nodes);
      const Seconds cost = std::max(Seconds(), shared - own) *
                           (policy.mode == SaveMode::sync ? 1 : policy.background_slowdown);
      drags[index] = cost / cycle_of(setup);
      writing[cohort] += std::min(1.0, shared / (cycle_of(setup) + cost));
    }
  }
  return drags;
}

void TrainingJobs::settle() {
  if (!std::exchange(has_changed_, false)) return;
  std::erase_if(jobs_, [](const auto& entry) { return entry.second.has_left(); });
  std::vector<TrainingJob*> placed;
  for (auto& [number, job] : jobs_) {
    if (job.placed) placed.push_back(&job);
  }
  const std::vector<double> at_store = storage_drags(placed);
  for (std::size_t index = 0; index < placed.size(); ++index) {
    TrainingJob& job = *placed[index];
    const Seconds packed = job.setup().simulated_step;
    const Seconds alone = std::max(packed, job.placed->alone->time);
    const Seconds beside = std::max(alone, steps_.beside(*job.placed, link_loads_));
    job.set_drags({{alone / packed - 1, (beside - alone) / packed, at_store[index]}});
  }
}

}  // namespace trainsim
