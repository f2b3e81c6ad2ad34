#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/names.hpp"
#include "models/units.hpp"

namespace trainsim {

enum class Sublayer { attention, window, linear_attention, state_space, mlp, experts };
template <>
inline constexpr auto names_of<Sublayer> = spelled("attention", "window", "linear_attention", "state_space",
                                                   "mlp", "experts");

using Layer = std::vector<Sublayer>;

struct Heads {
  int heads = 0;
  int kv_heads = 0;
  int head_dim = 0;
  int value_dim = 0;
};

struct SlidingWindow : Heads {
  int tokens = 0;
  int full_every = 0;  ///< Every n-th layer sees the whole sequence; 0 for none.
};

struct MixtureOfExperts {
  int experts = 0;
  int top_k = 0;
  int ffn = 0;
  int shared_ffn = 0;
  int dense_layers = 0;  ///< At the start of the model.
  int latent = 0;        ///< The width at which routed experts work, if it is not the model's.
  int groups = 1;
  int top_groups = 1;  ///< That a token's experts are chosen from.
};

struct LatentAttention {
  int q_rank = 0;  ///< 0 if queries are not compressed.
  int kv_rank = 0;
  int rope_dim = 0;
  int nope_dim = 0;
  int value_dim = 0;
};

struct LinearAttention {
  int key_heads = 0;
  int value_heads = 0;
  int key_dim = 0;
  int value_dim = 0;
  int conv = 0;
  int gate_rank = 0;  ///< 0 for a gate of full rank.
};

struct StateSpace {
  int inner = 0;
  int state = 0;
  int heads = 0;
  int groups = 0;
  int conv = 0;
  int step_rank = 0;  ///< 0 for Mamba-2, which has a step size for each head.

  /// That can be scanned apart.
  int parts() const { return step_rank > 0 ? inner : heads; }
};

/// A vision transformer, whose output takes the place of some of a decoder's tokens.
struct VisionEncoder {
  int layers = 0;
  int hidden = 0;
  int ffn = 0;
  int heads = 0;
  int patch = 0;  ///< A patch's side, in pixels.
  int patches_per_token = 1;
  int patches_per_image = 0;
  int projectors = 1;
  bool gated_mlp = false;
};

/// A decoder.
struct Model : Heads {
  int layers = 0;
  int prediction_layers = 0;
  int hidden = 0;
  int ffn = 0;
  int vocab = 0;
  int learned_positions = 0;
  double other_weights = 0;  ///< In each layer.
  bool gated_mlp = true;
  bool gated_attention = false;
  bool tied_embeddings = false;
  bool biases = false;
  bool qk_norm = false;
  std::vector<Layer> pattern;  ///< Repeats. If it is empty, `full_every` and `dense_layers` give the order.
  std::optional<SlidingWindow> sliding_window;
  std::optional<MixtureOfExperts> moe;
  std::optional<LatentAttention> latent_attention;
  std::optional<LinearAttention> linear_attention;
  std::optional<StateSpace> state_space;
  std::optional<VisionEncoder> vision;

  /// With the prediction layers, which come last and are shaped like the last of the others.
  int depth() const { return layers + prediction_layers; }
  Layer layer_at(int index) const;
  bool has(Sublayer sublayer) const;
  bool attends() const { return has(Sublayer::attention) || has(Sublayer::window); }
};

}  // namespace trainsim
