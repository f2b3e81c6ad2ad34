#pragma once

#include <variant>
#include <vector>

#include "models/architecture/model.hpp"

// What a sublayer does to one token, whatever runs it. Counts of weights and FLOPs come from these, and so do
// a GPU's kernels and traffic.

namespace trainsim {

/// A weight matrix, and which side of it tensor parallelism divides.
struct Linear {
  enum class Split { outputs, inputs, none };
  double inputs = 0;
  double outputs = 0;
  Split split = Split::none;
  int fused_from = 1;          ///< The separate matrices that plain PyTorch has in its place.
  bool gathers_input = false;  ///< It is where a tensor-parallel region begins.
  bool is_sensitive = false;   ///< It has no bias, and stays in BF16 at any precision.

  double weights() const { return inputs * outputs; }
  Linear divided(int ways) const {
    Linear part = *this;
    part.inputs /= split == Split::inputs ? ways : 1;
    part.outputs /= split == Split::outputs ? ways : 1;
    return part;
  }
};

/// An operation that is bound by memory. Traffic and what is kept are in 16-bit tensors of its width.
struct Pointwise {
  /// What changes where it runs as PyTorch's separate operators, counted from their reads and writes.
  struct Unfused {
    double kernels = 1;
    double traffic = 1;  ///< Over the fused kernel's.
    double kept = 0;     ///< Beyond it.
    bool is_norm = false;
  };
  double width = 0;
  bool is_split = false;  ///< Tensor parallelism divides its width, and not its tokens.
  double forward = 2;
  double backward = 2;
  double kept = 0;
  bool feeds_matrix = false;  ///< The next matrix keeps its output.
  double weights = 0;
  Unfused unfused{};
};

/// Scores, softmax and their product with the values.
struct Attend : Heads {
  int window = 0;  ///< 0 for the whole sequence.
  bool is_latent = false;
  double keys = 0;  ///< If it has no causal mask: how many every query sees.

  /// How many keys a query sees on average, under the causal mask.
  double mean_keys(double length) const {
    if (keys > 0) return keys;
    const double reach = window > 0 ? std::min<double>(window, length) : length;
    return reach * (1 - reach / (2.0 * length));
  }
};

/// A recurrence along the sequence, computed chunk by chunk.
struct Scan {
  double inputs = 0;
  double outputs = 0;
  double state = 0;  ///< Elements that are carried from chunk to chunk, for each token.
  Flops forward;
  double chunk = 1;  ///< In tokens.
};

/// Tokens leave for their experts, or come back.
struct Route {
  double width = 0;
  bool returns = false;
};

struct Lookup {};
/// The output matrix and the loss.
struct Logits {
  bool owns_weights = true;
};

/// What can be recomputed. The last two are all of an MLP, and all of an expert sublayer.
enum class Module { norm, activation, attention, latent_up, mlp, experts, other };
template <>
inline constexpr auto names_of<Module> = spelled("norm", "activation", "attention", "latent_up", "mlp",
                                                 "experts");

/// What a CUDA graph can capture. `router` is all of an expert sublayer that has fixed shapes, and `experts`
/// runs once for each token that an expert receives.
enum class Region { attention, mlp, router, experts, ends };
template <>
inline constexpr auto names_of<Region> = spelled("attention", "mlp", "router", "experts", "ends");

struct Operation {
  std::variant<Linear, Pointwise, Attend, Scan, Route, Lookup, Logits> work;
  Region region;
  Module module = Module::other;
  double rows = 1;  ///< How often it runs for each token, or for each sample of work that has no tokens.
};
using Operations = std::vector<Operation>;

/// Key-value heads are copied where there are fewer than `tensor_ranks`.
Operations layer_operations(const Model& model, int index, int tensor_ranks = 1);
Operations loss_operations(const Model& model);

/// LoRA adapts the attention projections.
inline bool takes_adapter(const Operation& operation) {
  return operation.region == Region::attention && std::holds_alternative<Linear>(operation.work);
}

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

}  // namespace trainsim
