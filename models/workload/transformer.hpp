#pragma once

#include "models/architecture/stack.hpp"
#include "models/workload/work_kind.hpp"

namespace trainsim {

/// A decoder, whose every kernel and collective follows from its shape.
struct Transformer : WorkKind {
  Model model;

  bool has_blocks() const override { return true; }
  Blocks blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const override;
  ParameterCounts parameters(const Training& training) const override;
  std::optional<TokenFlops> flops(const Training& training) const override;
  std::string_view family() const override { return model.has(Sublayer::experts) ? "moe" : "dense"; }
  /// Empty if the model has no vision encoder.
  Stack encoder(const Training& training) const;
  Cuts cuts() const override;
  Seconds least_time(const Training& training, const Gpu& gpu) const override;
  std::optional<JobProblem> check_training(const Training& training) const override;
  std::optional<JobProblem> check_layout(const Execution& execution) const override;
};

}  // namespace trainsim
