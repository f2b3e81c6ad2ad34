#pragma once

#include "sim/cluster/scheduler_actor.hpp"

namespace trainsim {

/// The cluster's one source of faults, and its repair pool, which tells the scheduler and the jobs.
class FaultActors {
 public:
  FaultActors(const ClusterSetup& setup, engine::Clock& clock, SchedulerActor& scheduler, int& faults,
              int trial);

 private:
  void report_faults();
  void repair_nodes();
  /// Returns those that have come back.
  std::vector<int> close_empty_places();
  void tell_jobs(const Incident& incident, const std::vector<int>& nodes);

  const FaultSetup& setup_;
  const scheduling::FloorMap& floor_;
  engine::Clock& clock_;
  engine::Clock::Alarm source_alarm_{fault_rank};
  engine::Clock::Alarm pool_alarm_{repair_rank};
  SchedulerActor& scheduler_;
  int& faults_;
  Operator operator_;
  std::uint64_t luck_;
  LemonRates lemons_;
  RepairPool pool_;
  std::vector<Fault> reported_;
  std::set<int> closed_;
};

}  // namespace trainsim
