#pragma once

#include "models/training/stage.hpp"

namespace trainsim {

/// For each weight of a layer: an FP32 master copy if there is one, and the moments.
inline Bytes optimizer_state(const Training& training) {
  if (training.software.is_wholly_narrow()) return Bytes(training.optimizer == Optimizer::muon ? 2 : 4);
  return Bytes(training.optimizer == Optimizer::adam ? 12 : 8);
}
/// That, and the 16-bit weight.
inline Bytes checkpoint_bytes_per_parameter(const Training& training) {
  return optimizer_state(training) + Bytes(2);
}
/// What a GPU's share of the optimizer holds, on the GPU or in its host.
Bytes optimizer_memory(const Job& job, const Stage& stage);
Seconds optimizer_time(const Job& job, const Gpu& gpu, const Blocks& blocks, const Stage& stage);

/// Batches, logging and the like. A measured workload's are in its measurement.
inline Seconds input_time(const Job& job) {
  if (job.work().is_measured()) return {};
  // The longest of many exponential delays grows with the logarithm of their number.
  const Software& software = job.training.software;
  if (software.lean_loop && !job.work().has_tokens())
    return software.lean_jitter * std::log(job.layout.gpus());
  return software.step_overhead + software.step_jitter * std::log(job.layout.gpus());
}

}  // namespace trainsim
