#pragma once

#include "sim/cluster/training_job.hpp"

namespace trainsim {

/// The scenario jobs, each an actor, and how they slow each other on the fabric and at the store.
class TrainingJobs : public Runner {
 public:
  TrainingJobs(const ClusterSetup& setup, engine::Clock& clock, SchedulerActor& scheduler,
               ClusterTrial& tally, PlacedSteps& steps, int trial);

  void start(ClusterJob& job) override;
  void evict(ClusterJob& job) override { jobs_.at(job.number()).evict(); }
  void suffer(ClusterJob& job, const Incident& incident, int node) override;
  void settle() override;

 private:
  void load_links(const TrainingJob& job, double sign);
  std::vector<double> storage_drags(std::span<TrainingJob* const> jobs) const;

  const ClusterSetup& setup_;
  engine::Clock& clock_;
  SchedulerActor& scheduler_;
  ClusterTrial& tally_;
  PlacedSteps& steps_;
  Operator operator_;
  std::uint64_t luck_;
  std::map<int, TrainingJob> jobs_;
  std::vector<double> link_loads_;
  bool has_changed_ = false;
};

}  // namespace trainsim
