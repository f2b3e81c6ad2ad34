#pragma once

#include "models/training/block.hpp"

namespace trainsim {

/// What one pipeline stage holds.
struct Stage {
  PerEnum<BlockKind, int> blocks;
  int chunks = 0;
  int in_flight = 0;
  /// The share of the micro-batches that pass each of its chunks.
  double share_of_micro_batches = 1;
  Weights held;
  Weights trained;
  Weights trained_in_largest_chunk;
};

std::vector<Stage> describe_stages(const Job& job, const BlockCosts& costs,
                                   const std::vector<std::vector<BlockKind>>& chunks);

/// Allocated tensors on a GPU at their peak.
struct MemoryUse {
  Bytes weights;
  Bytes gradients;
  Bytes optimizer;
  Bytes activations;
  Bytes buffers;

  Bytes total() const { return weights + gradients + optimizer + activations + buffers; }
  bool operator==(const MemoryUse&) const = default;
};

MemoryUse memory_use(const Job& job, const BlockCosts& costs, const Stage& stage);
std::vector<MemoryUse> memory_by_stage(const Job& job, const Gpu& gpu, int gpus_per_domain);

/// The CUDA context and NCCL's buffers. An assumption.
inline constexpr Bytes reserved_memory = 2 * gigabyte;
inline bool fits(Bytes tensors, const Gpu& gpu) { return tensors + reserved_memory <= gpu.memory; }

Seconds optimizer_time(const Job& job, const Gpu& gpu, const Stage& stage);

/// The data-parallel collectives of some weights. Those of a group of one rank are left out.
struct WeightSync {
  struct Call {
    Role role;
    Collective collective;
  };
  std::vector<Call> gather;           ///< Makes sharded weights whole.
  std::vector<Call> scatter;          ///< Sums gradients into their shards.
  std::vector<Call> across_replicas;  ///< Sums each shard with its copies, once a step.
};

WeightSync weight_sync(const Job& job, const Weights& held, const Weights& trained);

/// Consecutive blocks of a chunk whose weights travel together.
struct Bucket {
  std::vector<BlockKind> blocks;
  WeightSync sync;
};

std::vector<Bucket> fill_buckets(const Job& job, const BlockCosts& costs,
                                 const std::vector<BlockKind>& chunk);

}  // namespace trainsim
