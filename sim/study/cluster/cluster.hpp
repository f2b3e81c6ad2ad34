#pragma once

#include "models/cluster.hpp"
#include "sim/cluster/cluster_setup.hpp"
#include "sim/cluster/tally.hpp"
#include "sim/keys/grid.hpp"
#include "sim/study/run/outcome.hpp"
#include "sim/study/study.hpp"

namespace trainsim {

/// Of the first trial's jobs, to their first start.
struct WaitsBySize {
  double fewest_gpus = 0, most_gpus = 0;
  int jobs = 0;
  Spread<Seconds> simulated;
  std::optional<Spread<Seconds>> recorded;
};

/// Tallies are means over the trials.
struct EntryFigures : JobTally {
  int never_placed = 0;
  std::optional<Seconds> packed_step{};
  std::optional<Seconds> recorded_wait{};

  std::optional<Seconds> step() const { return weighted(placed_beside); }
  std::optional<Seconds> step_alone() const { return weighted(placed_alone); }
  std::optional<double> goodput() const {
    return lived > Seconds() ? std::optional(productive / lived) : std::nullopt;
  }

 private:
  std::optional<Seconds> weighted(Seconds time) const {
    return placed > Seconds() ? std::optional(*packed_step * (time / placed)) : std::nullopt;
  }
};

struct ClusterOutcome : Remarks, Inputs {
  std::shared_ptr<const Cluster> cluster;
  int gpus = 0;
  int trials = 0;
  Seconds span;
  Spread<double> allocation, goodput;
  Spread<Seconds> wait;
  std::optional<Spread<Seconds>> completion;
  double faults = 0;
  GpuTime gpu_time;
  JobTally all;
  std::vector<JobTally> queues;  ///< With those below them.
  std::vector<EntryFigures> entries;
  std::vector<WaitsBySize> by_size;
  /// Against the first variant, trial by trial.
  Spread<double> goodput_gain;
  Spread<Seconds> wait_added;
  // Of the first trial, on request.
  Seconds first_span;
  std::vector<Attempt> attempts;
  std::vector<QueueSample> samples;

  std::string job_of(const Attempt& attempt) const;
};

struct ClusterResult : Remarks {
  std::vector<ClusterOutcome> variants;
};

/// `trainsim cluster`. Attempts are kept with `options.keep_timeline`.
ClusterResult cluster_study(const Grid& grid, const std::function<LoadedCluster(int)>& load,
                            const StudyOptions& options);

/// Where the file does not give the trials.
inline constexpr int most_usual_trials = 20;

/// Simulates each scenario job alone, sets the spares aside, and names the jobs that can never be placed. It
/// fills in each scenario job's GPUs. The plan points into `loaded`.
ClusterSetup set_up_cluster(LoadedCluster& loaded, const StudyOptions& options);

using ClusterTrials = std::vector<ClusterTrial>;

double goodput_of(const ClusterTrial& trial);
JobTally all_jobs_of(const ClusterTrial& trial);

/// Sets the figures, and says where they mislead. It takes the first trial's timeline.
void sum_up(ClusterOutcome& outcome, const ClusterSetup& setup, ClusterTrials& trials);

}  // namespace trainsim
