#pragma once

#include "models/architecture/stack.hpp"
#include "models/workload/work_kind.hpp"

namespace trainsim {

/// Work whose samples each pass through a stack of layers, and have no tokens.
struct Stacked : WorkKind {
  virtual Stack stack() const = 0;

  bool has_blocks() const override { return true; }
  Blocks blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const override;
  ParameterCounts parameters(const Training& training) const override;
  std::optional<TokenFlops> flops(const Training& /*training*/) const override { return flops_of(stack()); }
  Cuts cuts() const override;
  bool has_tokens() const override { return false; }
  Seconds least_time(const Training& training, const Gpu& gpu) const override;
  std::optional<JobProblem> check_training(const Training& training) const override;
};

/// A denoiser, on latents and text embeddings that were computed beforehand.
struct Diffusion : Stacked {
  std::variant<UNet, DiffusionTransformer> net;

  Stack stack() const override;
  Blocks blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const override;
  Cuts cuts() const override;
  DataSet data() const override;
  std::string_view family() const override { return "diffusion"; }
  std::optional<JobProblem> check_layout(const Execution& execution) const override;
};

/// A sample is one seed node, with the neighbours that are drawn for it.
struct GraphLearning : Stacked {
  GraphAttention net;

  Stack stack() const override { return stack_of(net); }
  Blocks blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const override;
  DataSet data() const override;
  bool reads_anywhere() const override { return true; }
  std::string_view family() const override { return "graph"; }
};

}  // namespace trainsim
