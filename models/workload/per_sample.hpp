#pragma once

#include "models/workload/work_kind.hpp"

namespace trainsim {

/// Any data-parallel work, known only by its size and its speed on one GPU.
struct PerSample : WorkKind {
  double weights = 0;
  Seconds time_per_sample;
  Seconds time_per_batch;  ///< What a micro-batch costs whatever its size.

  /// Its gradients become ready, and can be reduced, in this many equal parts. An assumption.
  static constexpr int parts = 16;

  bool has_blocks() const override { return true; }
  Blocks blocks(const Execution& execution, const Gpu& /*gpu*/, int /*gpus_per_domain*/) const override {
    const Seconds third = (time_per_batch + time_per_sample * execution.training.micro_batch) / parts / 3;
    Block part;
    for (const Pass pass : all_of<Pass>())
      part.alone[pass] = {Kernels{pass == Pass::backward ? 2 * third : third}};
    part.busy = 3 * third;
    part.held.dense = part.trained.dense = weights / parts;
    return {{part}, std::vector<int>(parts), {}};
  }

  ParameterCounts parameters(const Training& /*training*/) const override {
    return {weights, weights, weights};
  }
  Cuts cuts() const override { return {.layers = parts}; }
  bool has_tokens() const override { return false; }
  bool is_measured() const override { return true; }
  Seconds least_time(const Training& training, const Gpu& /*gpu*/) const override {
    return time_per_sample * training.global_batch;
  }

  std::optional<Warning> caveat() const override {
    return Warning{Concern::not_modelled, "model.time_per_sample",
                   "a model given by time_per_sample has only its gradient traffic simulated. Data loading, "
                   "sampling and activation memory are not, so scaling is optimistic."};
  }

  std::optional<JobProblem> check_training(const Training& training) const override {
    if (training.sequence_length > 1)
      return JobProblem{
          "training", "sequence_length",
          "does not apply to a model given by time_per_sample, which counts samples. Remove it."};
    if (training.image_tokens > 0)
      return JobProblem{"training", "image_tokens", "needs a model with a vision encoder. Remove it."};
    if (is_quantized(training.precision))
      return JobProblem{"training", "precision",
                        "does not change a model given by time_per_sample. Measure that at this precision, "
                        "and remove this."};
    if (training.lora_rank > 0 || training.recompute != Recompute())
      return JobProblem{
          "training", training.lora_rank > 0 ? "lora" : "recompute",
          "does not apply to a model given by time_per_sample, which already includes it. Remove it."};
    if (training.optimizer == Optimizer::muon || training.offload[Offload::weights] ||
        training.offload[Offload::activations])
      return JobProblem{
          "training", training.optimizer == Optimizer::muon ? "optimizer" : "offload",
          "needs the shapes of the layers, which a model given by time_per_sample lacks. Remove it."};
    return std::nullopt;
  }
};

}  // namespace trainsim
