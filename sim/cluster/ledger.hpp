#pragma once

#include "sim/cluster/cluster_setup.hpp"
#include "sim/cluster/tally.hpp"

namespace trainsim {

/// Gives a cause to each second of waiting, and to each GPU that no job holds.
class Ledger {
 public:
  Ledger(const ClusterSetup& setup, ClusterTrial& tally, bool samples_queues);

  /// Up to now, things stood as they were last judged.
  void advance_to(Seconds now);
  /// Leaves the board as it was.
  void judge(scheduling::Board& board, int spare_gpus_in_use);
  /// Runs while anyone waits in this line.
  const Waits& meter_of(int line) const { return meters_[line]; }

 private:
  WaitCause cause_for(scheduling::Board& board, const scheduling::JobKind& kind) const;
  void sample(const scheduling::Board& board);

  const ClusterSetup& setup_;
  ClusterTrial& tally_;
  Seconds now_;
  PerEnum<GpuUse, double> unheld_;
  std::vector<std::pair<int, WaitCause>> lines_;
  std::vector<Waits> meters_;
  Seconds next_sample_;
  Seconds between_samples_;
};

}  // namespace trainsim
