#include <algorithm>

#include "models/architecture/sublayers/sublayers.hpp"

// Softmax attention: full or windowed, with grouped or latent keys and values, and with or without a gate.

namespace trainsim {
namespace {

Pointwise rotation(double width) { return {.width = width, .is_split = true, .unfused = {10, 6.5}}; }

Attend project_grouped(const Model& model, Heads heads, int tensor_ranks, Operations& operations) {
  heads.kv_heads = std::max(heads.kv_heads, tensor_ranks);
  const double rotated = 1.0 * (heads.heads + heads.kv_heads) * heads.head_dim;
  operations.push_back(
      {entering(model.hidden, rotated + 1.0 * heads.kv_heads * heads.value_dim, 3), Region::attention});
  if (model.qk_norm) {
    for (const double count : {heads.heads, heads.kv_heads})
      operations.push_back({Pointwise{.width = count * heads.head_dim,
                                      .is_split = true,
                                      .backward = 3,
                                      .kept = 1,
                                      .weights = 1.0 * heads.head_dim,
                                      .unfused = unfused_norm},
                            Region::attention});
  }
  operations.push_back({rotation(rotated), Region::attention});
  return {heads};
}

/// DeepSeek's MLA (arXiv 2405.04434).
Attend project_latent(const Model& model, int head_count, Operations& operations) {
  const LatentAttention& latent = *model.latent_attention;
  const double heads = head_count;
  const int key_dim = latent.nope_dim + latent.rope_dim;
  const double ranks = 1.0 * latent.q_rank + latent.kv_rank;
  const auto up = [&](const auto& work) {
    operations.push_back({work, Region::attention, Module::latent_up});
  };
  operations.push_back(
      {Linear{.inputs = 1.0 * model.hidden, .outputs = ranks + latent.rope_dim, .fused_from = 2},
       Region::attention});
  operations.push_back({Pointwise{.width = ranks,
                                  .backward = 3,
                                  .kept = 1,
                                  .feeds_matrix = true,
                                  .weights = ranks,
                                  .unfused = {16, 13, 2, true}},
                        Region::attention});
  up(entering(latent.q_rank > 0 ? latent.q_rank : model.hidden, heads * key_dim));
  up(entering(latent.kv_rank, heads * (latent.nope_dim + latent.value_dim)));
  up(rotation(2 * heads * latent.rope_dim));
  // Each head is cut into its rotary and plain parts, and joined again.
  for (const int width : {key_dim, key_dim, latent.value_dim})
    up(Pointwise{.width = heads * width, .is_split = true});
  return {{head_count, head_count, key_dim, latent.value_dim}, 0, true};
}

}  // namespace

void add_attention(const Model& model, bool is_windowed, int tensor_ranks, Operations& operations) {
  const Heads& heads = is_windowed ? static_cast<const Heads&>(*model.sliding_window) : model;
  Attend attend = model.latent_attention ? project_latent(model, heads.heads, operations)
                                         : project_grouped(model, heads, tensor_ranks, operations);
  attend.window = is_windowed ? model.sliding_window->tokens : 0;
  operations.push_back({attend, Region::attention, Module::attention});
  const double values = 1.0 * attend.heads * attend.value_dim;
  if (model.gated_attention) {
    operations.push_back({Linear{1.0 * model.hidden, values, Linear::Split::outputs}, Region::attention});
    operations.push_back({gating(values), Region::attention});
  }
  operations.push_back({leaving(values, model.hidden), Region::attention});
}

}  // namespace trainsim
