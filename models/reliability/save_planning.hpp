#pragma once

#include "models/reliability/checkpoints.hpp"
#include "models/reliability/recovery.hpp"
#include "models/reliability/transfer_times.hpp"
#include "models/remarks.hpp"

namespace trainsim {

/// Decides what each store's saves cost, and how often they come.
struct SavePlanner {
  const CheckpointPolicy& policy;
  const Recovery& recovery;
  const std::vector<Cause>& causes;  ///< From causes_for_job.
  const Fleet& fleet;
  const SpareStock& spares;
  int groups;  ///< That heal.
  Seconds step;
  Evaluation evaluation;
  const Platform& platform;
  std::optional<Bytes> size;  ///< Unknown without a model.

  PerEnum<Store, SaveCycle> plan(Remarks& remarks) const;
  /// A store's times, with software that takes `slowness` times as long as the usual. Measured times come
  /// first, and do not depend on that.
  SaveCycle times_of(Store store, double slowness = 1) const;
  /// Between the faults whose lost work depends on this store's interval, given which stores save at all.
  Seconds mtbf_for(Store store, const PerEnum<Store, SaveCycle>& saves) const;
  void set_interval(SaveCycle& cycle, Seconds interval) const;

  /// The shares of faults that come so close to others that no nearby copy, or no group, is left.
  std::pair<double, double> unlucky_shares() const;
  /// Work that is lost is done again with its evaluations.
  double time_per_work() const { return 1 + evaluation.takes / (step * evaluation.every_steps); }
  void warn_of_impossible_times(const SaveCycle& shared, Remarks& remarks) const;
  PerEnum<Store, SaveCycle> times_of_all() const;
  /// Returns the share of the time that saves, loads and lost work then take, to the first order.
  double choose_intervals(PerEnum<Store, SaveCycle>& saves) const;
};

}  // namespace trainsim
