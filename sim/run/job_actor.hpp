#pragma once

#include <memory>
#include <optional>

#include "models/fabric/fabric.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/run/saved_copies.hpp"

namespace trainsim {

using Incidents = std::shared_ptr<const std::vector<Incident>>;

/// The life of a training job in one replica. It keeps its own time, and waits for SimGrid's clock only when
/// it has caught up with the incidents reported so far.
class JobActor {
 public:
  JobActor(const FaultPlan& faults, const JobPlan& plan, bool keep_progress);

  engine::Mailbox<Incidents>& mailbox() { return mailbox_; }
  void live();
  bool finished() const { return finished_; }
  Replica& outcome() { return outcome_; }

 private:
  /// Why a stretch of training ended.
  struct Interruption {
    std::optional<Incident> incident;  ///< Empty when the job stops to take nodes back.
    Seconds notice;
  };
  struct Straggling {
    Seconds until;
    double speed;
  };

  const Cause& cause_of(const Incident& incident) const { return faults_.causes[incident.cause]; }
  const Incident& upcoming();
  Incident take_incident();
  void check_hope() const;
  /// Spends time until `deadline`, or until the next incident, which it then returns.
  std::optional<Incident> pass_time(RunPart part, Seconds deadline);
  bool stops_job(const Incident& incident) const;

  int units_available() const;
  double speed() const;
  Seconds work_between(Seconds from, Seconds to) const;
  Seconds time_to_do(Seconds work) const;
  bool worth_growing() const;
  Seconds notice_of(const Incident& incident) const;
  std::optional<Interruption> train_until_interrupted();
  void keep_durable_copies(const Stretch& stretch, double first_step, Seconds worked, Seconds grace);

  std::optional<Store> tier_to_save_to(const Interruption& interruption) const;
  void save_before_stopping(Store tier, const std::optional<Incident>& reason);
  void await_detection(const Incident& first);
  void stop(const Interruption& interruption);
  void roll_back_to(double step);
  void recover();
  void mark(int cause = absent);

  const FaultPlan& faults_;
  const JobPlan& plan_;
  bool keeps_progress_;
  Seconds mtbf_;

  engine::Mailbox<Incidents> mailbox_;
  Incidents reported_;
  std::size_t read_ = 0;
  std::int64_t incidents_seen_ = 0;

  Seconds now_;
  double steps_ = 0;
  int nodes_missing_ = 0;
  int units_running_;
  bool finished_ = false;
  std::vector<Straggling> stragglers_;
  SavedCopies copies_;
  Replica outcome_;
};

}  // namespace trainsim
