#pragma once

#include "models/training/stage.hpp"

namespace trainsim {

/// For each weight of a layer: an FP32 master copy, and the moments.
inline Bytes optimizer_state(Optimizer optimizer) { return Bytes(optimizer == Optimizer::adam ? 12 : 8); }
/// That, and the 16-bit weight.
inline Bytes checkpoint_bytes_per_parameter(Optimizer optimizer) {
  return optimizer_state(optimizer) + Bytes(2);
}
/// What a GPU's share of the optimizer holds, on the GPU or in its host.
Bytes optimizer_memory(const Job& job, const Stage& stage);
Seconds optimizer_time(const Job& job, const Gpu& gpu, const Blocks& blocks, const Stage& stage);

/// Batches, logging and the like. A measured workload's are in its measurement.
inline Seconds input_time(const Job& job) {
  return job.work().is_measured() ? Seconds() : job.training.software.step_overhead;
}

}  // namespace trainsim
