#pragma once

#include "models/facility/platform.hpp"
#include "models/reliability/checkpoints.hpp"

namespace trainsim {

struct TransferTimes {
  Seconds snapshot;  ///< Until the state is off the GPUs.
  Seconds durable;   ///< Until the last shard is stored.
  Seconds load;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(snapshot, durable, load);
  }
};

/// One save and one restore on each tier, by sharded writers. Needs a worker of its own.
PerEnum<Store, TransferTimes> simulate_checkpoint(const Platform& platform, const CheckpointPolicy& policy,
                                                  Bytes size, int gpus, int nodes);

}  // namespace trainsim
