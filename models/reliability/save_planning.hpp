#pragma once

#include "models/reliability/checkpoints.hpp"
#include "models/reliability/recovery.hpp"
#include "models/remarks.hpp"

namespace trainsim {

struct TransferTimes {
  Seconds snapshot;  ///< Until the state is off the GPUs.
  Seconds durable;   ///< Until the last shard is stored.
  Seconds load;
};

/// Decides what each tier's saves cost, and how often they come.
struct SavePlanner {
  const CheckpointPolicy& policy;
  const Recovery& recovery;
  const std::vector<Cause>& causes;  ///< From causes_for_job.
  const Fleet& fleet;
  const SpareStock& spares;
  int groups;  ///< That heal.
  Seconds step;
  Evaluation evaluation;

  /// Measured times come before the simulated ones, which without a model are those of an empty save.
  PerEnum<Store, SaveCycle> plan(const PerEnum<Store, TransferTimes>& simulated, bool has_model,
                                 Remarks& remarks) const;
  /// Between the faults whose lost work depends on this tier's interval, given which tiers save at all.
  Seconds mtbf_for(Store store, const PerEnum<Store, SaveCycle>& saves) const;
  void set_interval(SaveCycle& cycle, Seconds interval) const;

  /// The shares of faults that come so close to others that no nearby copy, or no group, is left.
  std::pair<double, double> unlucky_shares() const;
  /// Work that is lost is done again with its evaluations.
  double time_per_work() const { return 1 + evaluation.takes / (step * evaluation.every_steps); }
  SaveCycle times_of(Store store, const TransferTimes& times, bool has_model) const;
  void choose_intervals(PerEnum<Store, SaveCycle>& saves) const;
};

}  // namespace trainsim
