#pragma once

#include <optional>

#include "models/training/stage.hpp"

namespace trainsim {

/// What is done with a pass's gradients.
enum class Reduction { none, scatter, final };

struct BucketIndex {
  int chunk;
  std::size_t bucket;
};

/// What every rank of a step does, and in which order.
struct StepProgram {
  const Job& job;
  const Gpu& gpu;
  const Blocks& blocks;
  std::vector<std::vector<Bucket>> chunks;
  std::vector<std::vector<Slot>> slots;  ///< Of each stage.

  StepProgram(const Job& of_job, const Gpu& on_gpu, const Blocks& with_blocks);

  // For each slot of a stage.
  std::vector<Reduction> reductions(int stage) const;
  std::vector<bool> pairs(int stage) const;

  /// The bucket that a slot works on at its given turn; empty past the last.
  std::optional<BucketIndex> bucket_at(const Slot& slot, std::size_t turn) const {
    const std::size_t count = chunks[slot.chunk].size();
    if (turn >= count) return std::nullopt;
    return BucketIndex{slot.chunk, slot.pass == Pass::forward ? turn : count - 1 - turn};
  }
  /// The first weights that are needed from this turn of this slot on, which zero3 gathers ahead.
  std::optional<BucketIndex> next_weights(int stage, std::size_t slot, std::size_t turn) const;
  /// Without overlap, the last reductions wait until every pass is done.
  bool puts_off(Reduction reduction) const {
    return reduction == Reduction::final && !job.training.software.data_overlap &&
           job.layout.sharding != Sharding::zero3;
  }

  /// The chunk that a slot sends to, with `way` 1, or receives from, with -1.
  std::optional<int> neighbour(const Slot& slot, int way) const {
    const int chunk = slot.chunk + (slot.pass == Pass::forward ? way : -way);
    if (slot.pass == Pass::weight_gradient || chunk < 0 || chunk == std::ssize(chunks)) return std::nullopt;
    return chunk;
  }
  /// Tells apart the messages between stages.
  int tag_of(bool forward, int to_chunk, int micro_batch) const {
    return 2 * (micro_batch * static_cast<int>(chunks.size()) + to_chunk) + (forward ? 1 : 0);
  }
};

}  // namespace trainsim
