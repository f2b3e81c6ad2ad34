#pragma once

#include "tools/cli/sweep/sweep_folder.hpp"

namespace trainsim {

/// `trainsim sweep --slurm`: submits `command`, with --shard added, as a job array. Returns its id.
std::string submit_to_slurm(const SweepFolder& folder, const std::vector<std::string>& command, int shards);

}  // namespace trainsim
