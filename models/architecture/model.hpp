#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/units.hpp"

namespace trainsim {

struct SlidingWindow {
  int tokens = 0;
  int full_every = 0;  ///< Every n-th layer sees the whole sequence; 0 for none.
};

struct MixtureOfExperts {
  int experts = 0;
  int top_k = 0;
  int ffn = 0;
  int shared_ffn = 0;
  int dense_layers = 0;  ///< At the start of the model.
};

struct LatentAttention {
  int q_rank = 0;  ///< 0 if queries are not compressed.
  int kv_rank = 0;
  int rope_dim = 0;
  int nope_dim = 0;
  int value_dim = 0;
};

/// Any data-parallel workload, known only by its size and its speed on one GPU.
struct MeasuredWorkload {
  double parameters = 0;
  Seconds time_per_sample;
  Seconds time_per_batch;  ///< What a micro-batch costs whatever its size.
};

/// A decoder-only transformer, unless `measured` is set.
struct Model {
  std::string name;
  int layers = 0;
  int hidden = 0;
  int heads = 0;
  int kv_heads = 0;
  int head_dim = 0;
  int ffn = 0;
  int vocab = 0;
  int learned_positions = 0;
  bool gated_mlp = true;
  bool tied_embeddings = false;
  bool biases = false;
  bool qk_norm = false;
  std::optional<SlidingWindow> sliding_window;
  std::optional<MixtureOfExperts> moe;
  std::optional<LatentAttention> latent_attention;
  std::optional<MeasuredWorkload> measured;

  int key_dim() const {
    return latent_attention ? latent_attention->nope_dim + latent_attention->rope_dim : head_dim;
  }
  int value_dim() const { return latent_attention ? latent_attention->value_dim : head_dim; }
  bool has_experts_at(int layer) const { return moe && layer >= moe->dense_layers; }
  bool has_window_at(int layer) const {
    return sliding_window &&
           (sliding_window->full_every == 0 || (layer + 1) % sliding_window->full_every != 0);
  }
};

/// A weight matrix, and which side of it tensor parallelism divides.
struct Linear {
  enum class Split { outputs, inputs, none };
  double inputs = 0;
  double outputs = 0;
  Split split = Split::none;

  double weights() const { return inputs * outputs; }
  Linear divided(int ways) const {
    return {split == Split::inputs ? inputs / ways : inputs,
            split == Split::outputs ? outputs / ways : outputs, split};
  }
};

/// Key-value heads are copied when there are fewer than tensor-parallel ranks.
std::vector<Linear> attention_linears(const Model& model, int tensor_ranks = 1);
std::vector<Linear> mlp_linears(const Model& model, int ffn);
/// The weights of a layer's norms and biases.
double layer_vectors(const Model& model);

double total_parameters(const Model& model);
/// Those that one token uses.
double active_parameters(const Model& model);
/// LoRA adapts the attention projections.
double lora_parameters_per_layer(const Model& model, int rank);

/// How many keys a query attends to on average, under the causal mask.
double mean_keys(const Model& model, int sequence_length, bool windowed);

/// Forward and backward FLOPs for one token.
struct TokenFlops {
  Flops matrices;
  Flops causal_attention;
  Flops full_attention;  ///< As if there were no mask.
};
TokenFlops flops_per_token(const Model& model, int sequence_length, int lora_rank);

}  // namespace trainsim
