#pragma once

#include "sim/cluster/placed_steps.hpp"
#include "sim/cluster/scheduler_actor.hpp"
#include "sim/run/job_actor.hpp"

namespace trainsim {

/// Joins the actor of `run` to a shared cluster.
class TrainingJob : public IncidentFeed {
 public:
  /// `on_leaving` hears whenever it gives up its seats.
  TrainingJob(const ClusterSetup& setup, engine::Clock& clock, SchedulerActor& scheduler, ClusterTrial& tally,
              ClusterJob& job, const Operator& runner, std::uint64_t luck,
              std::function<void(TrainingJob&)> on_leaving);

  const TrainingSetup& setup() const { return setup_; }
  bool has_left() const { return job_ == nullptr; }

  /// It has seats, which `placed` is about to show.
  void resume();
  void evict();
  void suffer(Incident incident, int node);
  void set_drags(const Drags& changed);

  Seconds next_by(Seconds deadline) override;
  Incident take() override;
  Seconds queue_again(bool is_past_time_limit) override;
  bool keeps_nodes() override { return !is_evicted_ && scheduler_.renew(*job_); }

  std::optional<PlacedSteps::Placed> placed;
  Seconds training_since;

 private:
  /// The faults that befall it as a whole, wherever it is.
  struct OwnFaults {
    OwnFaults(const FaultSetup& all, const Operator& runner, std::uint64_t luck);
    Seconds next();

    Failures failures;
    FaultSetup setup;
    LemonRates lemons;
    FaultStream stream;
    RepairPool pool;
    std::deque<Incident> coming;
  };

  void live(const Operator& runner, std::uint64_t luck);
  void hear(Incident incident);
  void count_placed_time();
  void leave_seats();
  void account(const Trial& outcome, const PerEnum<Drag, Seconds>& dragged);

  const ClusterSetup& cluster_;
  const TrainingSetup& setup_;
  engine::Clock& clock_;
  engine::Clock::Alarm alarm_{job_rank};
  SchedulerActor& scheduler_;
  ClusterTrial& tally_;
  ClusterJob* job_;
  std::function<void(TrainingJob&)> on_leaving_;
  std::optional<OwnFaults> own_faults_;
  std::deque<Incident> inbox_;
  bool is_evicted_ = false;
  Seconds counted_until_;
};

}  // namespace trainsim
