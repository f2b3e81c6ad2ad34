#pragma once

#include "sim/cluster/scheduler_actor.hpp"

namespace trainsim {

/// One actor for all the jobs that are known only by how long they take.
class PlainJobs : public Runner {
 public:
  /// A job that fails this often without getting further would hold its GPUs for ever.
  static constexpr int most_fruitless_attempts = 50;

  PlainJobs(const ClusterSetup& setup, engine::Clock& clock, SchedulerActor& scheduler, GpuTime& gpu_time,
            int trial);

  void start(ClusterJob& job) override;
  void evict(ClusterJob& job) override { stop(job, Kept::saved); }
  void suffer(ClusterJob& job, const Incident& incident, int node) override;

 private:
  enum class Kept { saved, all };
  /// Of a job that has been stopped.
  struct Past {
    Seconds done;
    int fruitless = 0;
    Seconds attended{};  ///< When its last fault has been noticed and answered.
  };

  void live();
  Past past_of(const ClusterJob& job) const;
  Seconds restart_of(const ClusterJob& job) const;
  Seconds needed_by(const ClusterJob& job) const {
    return restart_of(job) + (job.arrival.duration - past_of(job).done) / uptime();
  }
  /// The share of a week that upkeep leaves.
  double uptime() const { return 1 - setup_.faults.recovery.upkeep / week; }
  Seconds end_of(const ClusterJob& job) const {
    return job.attempt_start + std::min(needed_by(job), job.request->time_limit);
  }
  /// Accounts for the attempt.
  void stop(ClusterJob& job, Kept kept);
  void finish(ClusterJob& job, Ending ending);

  const ClusterSetup& setup_;
  Operator operator_;
  engine::Clock& clock_;
  engine::Clock::Alarm alarm_{job_rank};
  SchedulerActor& scheduler_;
  GpuTime& gpu_time_;
  std::set<std::pair<Seconds, int>> ends_;
  std::unordered_map<int, Past> pasts_;
};

}  // namespace trainsim
