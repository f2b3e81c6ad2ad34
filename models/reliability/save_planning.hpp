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
  Seconds step;

  /// Measured times come before the simulated ones, which without a model are those of an empty save.
  PerEnum<Store, SaveCycle> plan(const PerEnum<Store, TransferTimes>& simulated, bool has_model,
                                 Remarks& remarks) const;
  /// Between the faults whose lost work depends on this tier's interval, given which tiers save at all.
  Seconds mtbf_for(Store store, const PerEnum<Store, SaveCycle>& saves) const;
  void set_interval(SaveCycle& cycle, Seconds interval) const;

  SaveCycle times_of(Store store, const TransferTimes& times, bool has_model) const;
  void choose_intervals(PerEnum<Store, SaveCycle>& saves) const;
};

}  // namespace trainsim
