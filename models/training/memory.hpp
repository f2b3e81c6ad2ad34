#pragma once

#include "models/training/stage.hpp"

namespace trainsim {

/// The CUDA context and NCCL's buffers. An assumption.
inline constexpr Bytes context_memory = 2 * gigabyte;

/// The share of a GPU's memory that is within the error of this model.
inline constexpr double memory_margin = 0.03;

/// A GPU's memory at its peak.
struct MemoryUse {
  Bytes weights;
  Bytes gradients;
  Bytes optimizer;
  Bytes activations;
  Bytes buffers;
  Bytes reserve;  ///< Taken, but not by tensors: the context, and the gaps in the allocator's cache.
  Bytes host;     ///< What it has offloaded.

  Bytes tensors() const { return weights + gradients + optimizer + activations + buffers; }
  Bytes reserved() const { return tensors() + reserve; }
  bool fits(const Gpu& gpu) const { return reserved() <= gpu.memory; }
  bool operator==(const MemoryUse&) const = default;
};

MemoryUse memory_use(const Job& job, const Blocks& blocks, const Stage& stage);
std::vector<MemoryUse> memory_by_stage(const Job& job, const Blocks& blocks);
MemoryUse fullest_gpu(const Job& job, const Blocks& blocks);

}  // namespace trainsim
