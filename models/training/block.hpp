#pragma once

#include <algorithm>
#include <vector>

#include "models/collectives/tuner.hpp"
#include "models/training/rank_groups.hpp"

namespace trainsim {

/// The pieces that a model is a sequence of.
enum class BlockKind { embedding, dense, dense_windowed, experts, experts_windowed, loss };
template <>
inline constexpr auto names_of<BlockKind> = spelled("embedding", "dense", "dense windowed", "experts",
                                                    "experts windowed", "loss");

/// Collectives that a pass cannot finish without.
struct Exchange {
  Role role;
  Collective collective;
  int count = 1;
  double hideable = 0;  ///< The share of their time that can run beside compute...
  Seconds window{};     ///< ...and the compute that it can run beside.

  Seconds hidden(Seconds duration) const { return std::min(duration * hideable, window); }
};

struct PassCost {
  Seconds compute;
  Seconds recompute;
  std::vector<Exchange> exchanges;
};

/// Weights on one GPU, before data-parallel sharding.
struct Weights {
  double dense = 0;
  double expert = 0;

  double of(bool experts) const { return experts ? expert : dense; }
  double total() const { return dense + expert; }
};

/// What one micro-batch costs one GPU in one block.
struct BlockCost {
  PerEnum<Pass, PassCost> passes;
  Weights held;
  Weights trained;
  Bytes saved;    ///< Activations kept for the backward pass.
  Bytes scratch;  ///< More that live only while this block runs.
};

using BlockCosts = PerEnum<BlockKind, BlockCost>;

/// Depends on the layout's tensor, context and expert degrees and its sharding, but not on its pipeline.
BlockCosts cost_blocks(const Job& job, const Gpu& gpu, int gpus_per_domain);

/// The blocks of each chunk, in forward order.
std::vector<std::vector<BlockKind>> cut_into_chunks(const Model& model, int chunks);

/// What a stage sends the next for one micro-batch, from each GPU.
Bytes boundary_activations(const Job& job);

}  // namespace trainsim
