#pragma once

#include "models/facility/platform.hpp"
#include "models/reliability/save_planning.hpp"

namespace trainsim {

/// One save and one restore on each tier, by sharded writers. Needs a worker of its own.
PerEnum<Store, TransferTimes> simulate_checkpoint(const Platform& platform, const CheckpointPolicy& policy,
                                                  Bytes size, int gpus, int nodes);

}  // namespace trainsim
