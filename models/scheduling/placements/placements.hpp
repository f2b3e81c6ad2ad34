#pragma once

#include "models/scheduling/seating.hpp"

namespace trainsim::scheduling {

/// KAI's bin-pack, and Helios' rule: the node with the fewest free GPUs that fits, and then the first.
std::vector<int> choose_fullest(const NodeChoice& choice);
/// KAI's spread: the node with the largest share of its GPUs free.
std::vector<int> choose_emptiest(const NodeChoice& choice);
/// Slurm's topology/tree: as few leaves and pods as will do, with one part on a node.
std::vector<int> choose_leaves(const NodeChoice& choice);
/// Slurm's topology/block: as few blocks as could hold the job, or none.
std::vector<int> choose_blocks(const NodeChoice& choice);

}  // namespace trainsim::scheduling
