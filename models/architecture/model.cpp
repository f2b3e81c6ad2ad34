#include "models/architecture/model.hpp"

#include <algorithm>

namespace trainsim {
namespace {

double weights_of(const std::vector<Linear>& linears) {
  double weights = 0;
  for (const Linear& linear : linears) weights += linear.weights();
  return weights;
}

/// The matrices of all layers, counting `experts` routed experts in each layer that has them.
double layer_matrices(const Model& model, int experts) {
  const int expert_layers = model.moe ? model.layers - model.moe->dense_layers : 0;
  double weights = model.layers * weights_of(attention_linears(model)) +
                   (model.layers - expert_layers) * weights_of(mlp_linears(model, model.ffn));
  if (model.moe) {
    const double router = 1.0 * model.hidden * model.moe->experts;
    weights += expert_layers * (router + weights_of(mlp_linears(model, model.moe->shared_ffn)) +
                                experts * weights_of(mlp_linears(model, model.moe->ffn)));
  }
  return weights;
}

double parameters_with(const Model& model, int experts) {
  if (model.measured) return model.measured->parameters;
  const double embeddings =
      1.0 * model.hidden * (model.vocab * (model.tied_embeddings ? 1.0 : 2.0) + model.learned_positions);
  const double final_norm = model.hidden * (model.biases ? 2.0 : 1.0);
  return layer_matrices(model, experts) + model.layers * layer_vectors(model) + embeddings + final_norm;
}

}  // namespace

std::vector<Linear> attention_linears(const Model& model, int tensor_ranks) {
  using Split = Linear::Split;
  const double hidden = model.hidden;
  const double heads = model.heads;
  const Linear output{heads * model.value_dim(), hidden, Split::inputs};
  if (!model.latent_attention) {
    return {{hidden, (heads + 2.0 * std::max(model.kv_heads, tensor_ranks)) * model.head_dim, Split::outputs},
            output};
  }
  const LatentAttention& latent = *model.latent_attention;
  const double q_rank = latent.q_rank;
  const double kv_rank = latent.kv_rank;
  std::vector<Linear> linears{{hidden, q_rank + kv_rank + latent.rope_dim, Split::none},
                              {q_rank > 0 ? q_rank : hidden, heads * model.key_dim(), Split::outputs},
                              {kv_rank, heads * (latent.nope_dim + latent.value_dim), Split::outputs}};
  linears.push_back(output);
  return linears;
}

std::vector<Linear> mlp_linears(const Model& model, int ffn) {
  const double hidden = model.hidden;
  return {{hidden, ffn * (model.gated_mlp ? 2.0 : 1.0), Linear::Split::outputs},
          {1.0 * ffn, hidden, Linear::Split::inputs}};
}

double layer_vectors(const Model& model) {
  double weights = 2.0 * model.hidden;
  if (model.qk_norm) weights += 2.0 * model.head_dim;
  if (model.latent_attention) weights += model.latent_attention->q_rank + model.latent_attention->kv_rank;
  if (model.biases) {
    weights += 2.0 * model.hidden;
    for (const Linear& linear : attention_linears(model)) weights += linear.outputs;
    for (const Linear& linear : mlp_linears(model, model.ffn)) weights += linear.outputs;
  }
  return weights;
}

double total_parameters(const Model& model) {
  return parameters_with(model, model.moe ? model.moe->experts : 0);
}
double active_parameters(const Model& model) {
  return parameters_with(model, model.moe ? model.moe->top_k : 0);
}

double lora_parameters_per_layer(const Model& model, int rank) {
  double weights = 0;
  for (const Linear& linear : attention_linears(model)) weights += rank * (linear.inputs + linear.outputs);
  return weights;
}

double mean_keys(const Model& model, int sequence_length, bool windowed) {
  const double window = windowed ? std::min(model.sliding_window->tokens, sequence_length) : sequence_length;
  return window * (1 - window / (2.0 * sequence_length));
}

TokenFlops flops_per_token(const Model& model, int sequence_length, int lora_rank) {
  const double matrices =
      layer_matrices(model, model.moe ? model.moe->top_k : 0) + 1.0 * model.hidden * model.vocab;
  // A frozen matrix needs no weight gradient.
  TokenFlops flops;
  flops.matrices =
      Flops(lora_rank > 0 ? 4 * matrices + 6 * model.layers * lora_parameters_per_layer(model, lora_rank)
                          : 6 * matrices);
  const Flops per_key(6.0 * model.heads * (model.key_dim() + model.value_dim()));
  for (int layer = 0; layer < model.layers; ++layer) {
    flops.causal_attention += per_key * mean_keys(model, sequence_length, model.has_window_at(layer));
    flops.full_attention += per_key * sequence_length;
  }
  return flops;
}

}  // namespace trainsim
