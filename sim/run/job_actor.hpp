#pragma once

#include <optional>

#include "sim/run/incident_feed.hpp"
#include "sim/run/replica_groups.hpp"
#include "sim/run/saved_copies.hpp"

namespace trainsim {

/// The life of a training job in one trial. It keeps its own time, and waits only where its feed must.
class JobActor {
 public:
  JobActor(const FaultSetup& faults, const JobSetup& typical, const Operator& runner, IncidentFeed& feed,
           std::uint64_t trial);

  void live();
  bool finished() const { return finished_; }
  /// Whether the feed ended before the job did.
  bool was_cut_short() const { return was_cut_short_; }
  Trial& outcome() { return outcome_; }
  /// This is in none of the outcome's parts.
  const PerEnum<Drag, Seconds>& dragged() const { return dragged_; }

 private:
  /// Why a stretch of training ended.
  struct Interruption {
    std::optional<Incident> incident;  ///< Empty when the job stops of its own accord.
    Seconds notice;
  };
  /// When each stage of the restart that is under way ends.
  struct Downtime {
    Seconds upkeep, fix, response, queue, launch;

    /// What the job waits for at this moment, and until when.
    std::pair<RunPart, Seconds> stage_at(Seconds now, Seconds running) const;
  };

  // job_actor.cpp
  const Cause& cause_of(const Incident& incident) const { return faults_.causes[incident.cause]; }
  const Recovery& recovery() const { return setup_.recovery; }
  void run_phase(const PhaseSetup& phase);
  Incident take_incident();
  void count_event();
  void check_hope() const;
  /// Spends time until `deadline`, or until the next incident, which it then returns.
  std::optional<Incident> pass_time(RunPart part, Seconds deadline);
  bool stops_job(const Incident& incident) const;
  /// How many nodes a fault takes, if all of them only generate. Otherwise 0.
  int generators_hit_by(const Incident& incident) const;
  void lose_generators(const Incident& incident, int nodes);
  int units_available() const;
  Restart restart_after(const Incident* incident, bool queues) const;
  void mark(int cause = absent);

  // training.cpp
  double running_share();
  bool worth_growing() const;
  Seconds notice_of(const Incident& incident) const;
  bool heal(const Incident& incident);
  std::optional<Interruption> react_to(const Incident& incident);
  Seconds allocation_ends() const { return allocated_ + recovery().time_limit.value_or(forever); }
  Seconds upkeep_begins() const { return upkeep_ends_ - recovery().upkeep; }
  Seconds next_own_stop();
  Interruption stop_on_schedule();
  std::optional<Interruption> train_until_interrupted();
  void keep_durable_copies(const Stretch& stretch, Seconds worked, Seconds grace);

  // restarting.cpp
  void suffer(const Incident& incident);
  std::optional<Store> store_to_save_to(const Interruption& interruption) const;
  void save_before_stopping(Store store, const std::optional<Incident>& reason);
  void await_detection(const Incident& first);
  void stop(const Interruption& interruption);
  void roll_back_to(double step);
  void queue_again();
  void start_restart();
  std::optional<Incident> await_restart(Seconds load);
  void recover();

  const FaultSetup& faults_;
  JobSetup setup_;
  bool keeps_progress_;
  std::uint64_t luck_;
  Seconds mtbf_;

  IncidentFeed& feed_;
  std::int64_t events_ = 0;

  Seconds now_;
  const PhaseSetup* phase_;
  Seconds phase_start_;
  Seconds phase_end_;            ///< Of its window, or of the feed.
  bool is_out_of_time_ = false;  ///< For this phase.
  bool finished_ = false;
  bool was_cut_short_ = false;
  double steps_ = 0;  ///< Of this phase.

  double evaluated_up_to_ = 0;
  double steps_in_stretch_ = 0;  ///< About as many more, in the stretch that is under way.

  int nodes_missing_ = 0;  ///< These two have no spare.
  int generators_missing_ = 0;
  int units_running_;
  Pace pace_;
  RestartingGroups restarting_;
  SavedCopies copies_;

  bool is_down_ = false;
  Restart owed_;  ///< For the stops since the last restart began.
  Downtime downtime_;
  Seconds restart_began_{-1};
  Seconds allocated_;  ///< When the time limit started to count.
  bool is_past_time_limit_ = false;
  Seconds upkeep_ends_;
  Trial outcome_;
  PerEnum<Drag, Seconds> dragged_;
};

}  // namespace trainsim
