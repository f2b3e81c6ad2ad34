#include "sim/run/replicas.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "sim/engine/simulation.hpp"
#include "sim/engine/worker.hpp"
#include "sim/run/job_actor.hpp"

namespace trainsim {
namespace {

// Faults do not depend on the job, so they are reported a batch at a time: switching actors costs several
// times what handling a fault does. A report reaches about to the end of the job.
constexpr double fewest_in_a_report = 32;
constexpr double most_in_a_report = 1024;
constexpr int replicas_per_worker = 250;

using Replicas = std::vector<std::vector<Replica>>;

using Incidents = std::shared_ptr<const std::vector<Incident>>;

/// A job that has the cluster to itself waits only when it has caught up with the incidents reported so far.
class LoneJob : public IncidentFeed {
 public:
  LoneJob(const FaultPlan& faults, const JobPlan& plan, int replica)
      : actor(faults, plan, faults.operator_of(replica), *this, replica) {}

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

/// One replica's actors: the fault source feeds the repair pool, which tells every job.
class ReplicaActors {
 public:
  ReplicaActors(engine::Simulation& simulation, const FaultPlan& faults, std::span<const JobPlan> plans,
                int replica, const LemonRates& lemons)
      : faults_(faults), replica_(replica), lemons_(lemons), length_(plans.front().ideal_length()) {
    for (const JobPlan& plan : plans) {
      JobActor& job = jobs_.emplace_back(faults, plan, replica).actor;
      simulation.spawn("job", [&job] { job.live(); });
    }
    simulation.spawn("fault source", [this] { report_faults(); });
    simulation.spawn("repair pool", [this] { repair_nodes(); });
  }

  void collect(Replicas& replicas) {
    for (std::size_t job = 0; job < jobs_.size(); ++job)
      replicas[job].push_back(std::move(jobs_[job].actor.outcome()));
  }

 private:
  void report_faults() {
    FaultStream stream(*faults_.failures, faults_.causes, faults_.fleet, mix(faults_.seed, replica_),
                       lemons_.ordinary, faults_.operator_of(replica_));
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
    RepairPool pool(faults_, lemons_, mix(faults_.seed, replica_));
    for (auto report = reports_.get(); !report.empty(); report = reports_.get()) {
      const auto incidents = std::make_shared<const std::vector<Incident>>(pool.handle(report));
      for (LoneJob& job : jobs_) {
        if (!job.finished()) job.mailbox.put(incidents);
      }
    }
  }

  const FaultPlan& faults_;
  int replica_;
  const LemonRates& lemons_;
  Seconds length_;
  std::deque<LoneJob> jobs_;
  engine::Mailbox<std::vector<Fault>> reports_;
};

Replicas simulate_range(const FaultPlan& faults, std::span<const JobPlan> plans, int first, int end) {
  engine::Simulation simulation;
  Replicas replicas(plans.size());
  const LemonRates lemons(faults.failures->lemons, faults.causes, faults.recovery, faults.fleet.nodes());
  for (int replica = first; replica < end; ++replica) {
    ReplicaActors actors(simulation, faults, plans, replica, lemons);
    simulation.run();
    actors.collect(replicas);
  }
  return replicas;
}

}  // namespace

Replicas simulate_replicas(const FaultPlan& faults, std::span<const JobPlan> plans, int count, int jobs,
                           const std::function<void(double)>& on_progress) {
  const int parts = std::min(count, ceil_div(ceil_div(count, replicas_per_worker), jobs) * jobs);
  const auto start_of = [&](int part) { return static_cast<int>(std::int64_t{count} * part / parts); };
  auto results = engine::map_in_workers(
      parts, jobs,
      [&](int part) { return simulate_range(faults, plans, start_of(part), start_of(part + 1)); },
      [&](int done) {
        if (on_progress) on_progress(1.0 * done / parts);
      });
  Replicas replicas(plans.size());
  for (Replicas& part : results) {
    for (std::size_t job = 0; job < plans.size(); ++job)
      std::ranges::move(part[job], std::back_inserter(replicas[job]));
  }
  return replicas;
}

}  // namespace trainsim
