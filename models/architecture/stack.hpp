#pragma once

#include "models/architecture/counts.hpp"
#include "models/architecture/operation.hpp"

// Networks that are no decoders. Their operations run over many rows of one sample: its pixels, patches or
// neighbours.

namespace trainsim {

/// A layer, and how many like it follow each other.
struct StackLayer {
  Operations operations{};
  double width = 0;  ///< Of its output.
  int count = 1;

  void add(const decltype(Operation::work)& work, double rows, Module module = Module::other) {
    operations.push_back({work, Region::mlp, module, rows});
  }
  void add_norm(double channels, double rows);
  void add_residual(double rows);
  /// These two start with their norm, and end with their residual. With `keys` of another `source` width, it
  /// is cross-attention.
  void add_attention(int heads, double rows, double keys, double source = 0);
  void add_mlp(double ffn, bool is_gated, double rows);
};
using Stack = std::vector<StackLayer>;

double weights_of(const Stack& stack);
/// To train on one sample.
TokenFlops flops_of(const Stack& stack);

/// The denoiser of latent diffusion (arXiv 2112.10752).
struct UNet {
  int latent = 0;  ///< The side of its input.
  int latent_channels = 0;
  std::vector<int> channels;  ///< At each level, which has half the side of the one before.
  int blocks = 0;             ///< In a level, on the way down.
  int attention_levels = 0;   ///< The first few.
  int head_dim = 0;
  int text_tokens = 0;
  int text_width = 0;
};

/// A diffusion transformer (arXiv 2403.03206). In its double blocks, text and image have weights of their
/// own.
struct DiffusionTransformer {
  int double_blocks = 0;
  int single_blocks = 0;
  int hidden = 0;
  int heads = 0;
  int ffn = 0;
  int image_tokens = 0;
  int text_tokens = 0;
  int text_width = 0;
};

/// Relational graph attention (arXiv 1904.05811), on the sampled neighbourhood of each seed.
struct GraphAttention {
  std::vector<int> fanout;  ///< From the seed outwards, for each relation.
  double branching = 1;     ///< The relations in which a node has that many neighbours.
  int relations = 0;
  int features = 0;
  int hidden = 0;
  int classes = 0;
  double nodes = 0;  ///< Of the whole graph.

  /// Within this many hops of a seed.
  double nodes_within(std::size_t hops) const;
};

Stack stack_of(const UNet& net);
Stack stack_of(const DiffusionTransformer& net);
Stack stack_of(const GraphAttention& net);
/// With rows for each token of a sequence, of which `image_tokens` come from images.
Stack stack_of(const VisionEncoder& net, int decoder_width, double image_tokens, double sequence_length);

}  // namespace trainsim
