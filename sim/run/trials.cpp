#include "sim/run/trials.hpp"

#include <deque>

#include "sim/engine/simulation.hpp"
#include "sim/engine/worker.hpp"
#include "sim/run/job_actor.hpp"

namespace trainsim {
namespace {

// Faults do not depend on the job, so they are reported a batch at a time: switching actors costs several
// times what handling a fault does. A report reaches about to the end of the job.
constexpr double fewest_in_a_report = 32;
constexpr double most_in_a_report = 1024;
constexpr int trials_per_worker = 500;

using Trials = std::vector<std::vector<Trial>>;

using Incidents = std::shared_ptr<const std::vector<Incident>>;

/// A job that has the cluster to itself waits only when it has caught up with the incidents reported so far.
class LoneJob : public IncidentFeed {
 public:
  LoneJob(const FaultSetup& faults, const JobSetup& setup, int trial)
      : actor(faults, setup, faults.operator_of(trial), *this, trial) {}

  Seconds next_by(Seconds /*deadline*/) override {
    while (!reported_ || read_ == reported_->size()) {
      reported_ = mailbox.get();
      read_ = 0;
    }
    return (*reported_)[read_].time;
  }
  Incident take() override { return (*reported_)[read_++]; }
  Seconds queue_again(bool /*is_past_time_limit*/) override {
    throw std::logic_error("a lone job has no queue");
  }
  bool finished() const { return actor.finished(); }

  engine::Mailbox<Incidents> mailbox;
  JobActor actor;

 private:
  Incidents reported_;
  std::size_t read_ = 0;
};

/// One trial's actors: the fault source feeds the repair pool, which tells every job.
class TrialActors {
 public:
  TrialActors(engine::Simulation& simulation, const FaultSetup& faults, std::span<const JobSetup> setups,
              int trial, const LemonRates& lemons)
      : faults_(faults), trial_(trial), lemons_(lemons), length_(setups.front().ideal_length()) {
    for (const JobSetup& setup : setups) {
      JobActor& job = jobs_.emplace_back(faults, setup, trial).actor;
      simulation.spawn("job", [&job] { job.live(); });
    }
    simulation.spawn("fault source", [this] { report_faults(); });
    simulation.spawn("repair pool", [this] { repair_nodes(); });
  }

  void collect(Trials& trials) {
    for (std::size_t job = 0; job < jobs_.size(); ++job)
      trials[job].push_back(std::move(jobs_[job].actor.outcome()));
  }

 private:
  void report_faults() {
    FaultStream stream(*faults_.failures, faults_.causes, faults_.fleet, mix(faults_.seed, trial_),
                       lemons_.ordinary, faults_.operator_of(trial_));
    const Seconds mtbf = mtbf_of(faults_.causes);
    Seconds clock;
    while (clock != forever && !std::ranges::all_of(jobs_, &LoneJob::finished)) {
      const auto size = static_cast<std::size_t>(
          std::clamp((length_ - clock) / mtbf, fewest_in_a_report, most_in_a_report));
      std::vector<Fault> report;
      report.reserve(size);
      do {
        report.push_back(stream.next());
      } while (report.size() < size && report.back().time != forever);
      const Seconds previous = std::exchange(clock, report.back().time);
      // SimGrid's clock only orders the actors here. It must move on, and must not run out of digits.
      engine::sleep_for(std::clamp(clock - previous, Seconds(1), year));
      reports_.put(std::move(report));
    }
    reports_.put({});
  }

  void repair_nodes() {
    RepairPool pool(faults_, lemons_, mix(faults_.seed, trial_));
    for (auto report = reports_.get(); !report.empty(); report = reports_.get()) {
      const auto incidents = std::make_shared<const std::vector<Incident>>(pool.handle(report));
      for (LoneJob& job : jobs_) {
        if (!job.finished()) job.mailbox.put(incidents);
      }
    }
  }

  const FaultSetup& faults_;
  int trial_;
  const LemonRates& lemons_;
  Seconds length_;
  std::deque<LoneJob> jobs_;
  engine::Mailbox<std::vector<Fault>> reports_;
};

Trials simulate_range(const FaultSetup& faults, std::span<const JobSetup> setups, int first, int end) {
  engine::Simulation simulation;
  Trials trials(setups.size());
  const LemonRates lemons(faults.failures->lemons, faults.causes, faults.recovery, faults.fleet.nodes());
  for (int trial = first; trial < end; ++trial) {
    TrialActors actors(simulation, faults, setups, trial, lemons);
    simulation.run();
    actors.collect(trials);
  }
  return trials;
}

}  // namespace

Trials simulate_trials(const FaultSetup& faults, std::span<const JobSetup> setups, int count, int jobs,
                       const std::function<void(double)>& on_progress) {
  const int parts = std::min(count, ceil_div(ceil_div(count, trials_per_worker), jobs) * jobs);
  const auto start_of = [&](int part) { return static_cast<int>(std::int64_t{count} * part / parts); };
  auto results = engine::map_in_workers(
      parts, jobs,
      [&](int part) { return simulate_range(faults, setups, start_of(part), start_of(part + 1)); },
      [&](int done) {
        if (on_progress) on_progress(1.0 * done / parts);
      });
  Trials trials(setups.size());
  for (Trials& part : results) {
    for (std::size_t job = 0; job < setups.size(); ++job)
      std::ranges::move(part[job], std::back_inserter(trials[job]));
  }
  return trials;
}

}  // namespace trainsim
