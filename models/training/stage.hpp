#pragma once

#include <boost/container/small_vector.hpp>

#include "models/training/job.hpp"

namespace trainsim {

/// What one pipeline stage holds.
struct Stage {
  boost::container::small_vector<int, 8> blocks;  ///< How many of each kind.
  int chunks = 0;
  double in_flight = 0;
  /// The share of the micro-batches that pass each of its chunks.
  double share_of_micro_batches = 1;
  Weights held;
  Weights trained;
  Weights trained_in_largest_chunk;
  double trained_at_the_ends = 0;  ///< In the embedding and the loss.
};

std::vector<Stage> describe_stages(const Job& job, const Blocks& blocks);

/// A frozen base has no master copy to round from, so quantized training keeps only its narrow one.
inline Bytes weight_size(const Training& training) {
  return training.lora_rank > 0 ? element_size(training.precision) : Bytes(2);
}

/// The data-parallel collectives of some weights. Those of a group of one rank are left out.
struct WeightSync {
  std::vector<Transfer> gather;           ///< Makes sharded weights whole.
  std::vector<Transfer> scatter;          ///< Sums gradients into their shards.
  std::vector<Transfer> across_replicas;  ///< Sums each shard with its copies, once a step.
};

WeightSync weight_sync(const Job& job, const Weights& held, const Weights& trained);

inline bool moves_single_blocks(const Job& job) {
  return job.layout.sharding == Sharding::zero3 || job.training.software.data_unit == DataUnit::layer;
}

/// Consecutive blocks of a chunk whose weights travel together.
struct Bucket {
  std::vector<int> blocks;
  WeightSync sync;
};

std::vector<Bucket> fill_buckets(const Job& job, const Blocks& blocks, Chunk chunk);

}  // namespace trainsim
