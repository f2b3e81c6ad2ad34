#pragma once

#include "models/workload/work_kind.hpp"

namespace trainsim {

/// A decoder, whose every kernel and collective follows from its shape.
struct Transformer : WorkKind {
  Model model;

  bool has_blocks() const override { return true; }
  Blocks blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const override;
  ParameterCounts parameters(const Training& training) const override;
  std::optional<TokenFlops> flops(const Training& training) const override {
    return flops_per_token(model, training.sequence_length, training.lora_rank);
  }
  Cuts cuts() const override;
  Seconds least_time(const Training& training, const Gpu& gpu) const override;
  std::optional<JobProblem> check_training(const Training& training) const override;
  std::optional<JobProblem> check_layout(const Execution& execution) const override;
};

}  // namespace trainsim
