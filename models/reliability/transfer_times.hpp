#pragma once

#include "models/facility/platform.hpp"
#include "models/reliability/checkpoints.hpp"
#include "models/reliability/fleet.hpp"

namespace trainsim {

/// One save and one restore on one store.
struct TransferTimes {
  Seconds snapshot;  ///< Until the state is off the GPUs.
  Seconds durable;   ///< Until the last shard is stored.
  Seconds load;
  /// The parts of `durable` and `load` that are the bytes over the bandwidth, which no software can shorten.
  Seconds writing{}, reading{};

  /// With software that takes this many times as long.
  TransferTimes with_software_slower_by(double factor) const;
};

/// Of a checkpoint of this size, which every GPU holds an equal shard of.
TransferTimes transfer_times(Store store, const CheckpointPolicy& policy, const Platform& platform,
                             const Fleet& fleet, Bytes size);

/// How long the ranks take to agree on a plan, and on the metadata, for a save or a load on shared storage.
Seconds coordination_time(const CheckpointPolicy& policy, int ranks);

}  // namespace trainsim
