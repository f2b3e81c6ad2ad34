#include "models/architecture/stack.hpp"
#include "models/architecture/sublayers/sublayers.hpp"

// Transformers whose tokens all see each other.

namespace trainsim {
namespace {

/// The noise level gives `vectors` shifts, scales and gates, once for a sample. Applying them, and norming
/// and rotating the queries and keys, takes passes over every token.
void add_modulation(StackLayer& layer, int vectors, double rows) {
  layer.add(Linear{layer.width, vectors * layer.width, Linear::Split::outputs}, 1);
  layer.add(Pointwise{.width = vectors * layer.width / 3, .backward = 3, .kept = 1}, rows);
  layer.add(Pointwise{.width = 2 * layer.width, .is_split = true, .backward = 3, .kept = 1}, rows);
}

}  // namespace

Stack stack_of(const DiffusionTransformer& net) {
  const double width = net.hidden;
  const double tokens = net.image_tokens + net.text_tokens;
  StackLayer input{.width = width};
  input.add(Linear{1.0 * net.text_width, width}, net.text_tokens);
  StackLayer both{.width = width, .count = net.double_blocks};
  for (const double rows : {net.text_tokens, net.image_tokens}) {
    add_modulation(both, 6, rows);
    both.add_attention(net.heads, rows, tokens);
    both.add_mlp(net.ffn, false, rows);
  }
  // In a single block, attention and the MLP run side by side between two matrices.
  StackLayer single{.width = width, .count = net.single_blocks};
  const int head_dim = net.hidden / net.heads;
  add_modulation(single, 3, tokens);
  single.add_norm(width, tokens);
  single.add(entering(width, 3 * width + net.ffn), tokens);
  single.add(Attend{{net.heads, net.heads, head_dim, head_dim}, 0, false, tokens}, tokens, Module::attention);
  single.add(
      Pointwise{.width = width + net.ffn, .is_split = true, .backward = 3, .kept = 1, .feeds_matrix = true},
      tokens, Module::activation);
  single.add(leaving(width + net.ffn, width), tokens);
  single.add_residual(tokens);
  return {input, both, single};
}

Stack stack_of(const VisionEncoder& net, int decoder_width, double image_tokens, double sequence_length) {
  constexpr double colours = 3;
  const double width = net.hidden;
  const double patches = image_tokens * net.patches_per_token;
  const double rows = patches / sequence_length;
  StackLayer input{.width = width};
  input.add(Linear{colours * net.patch * net.patch, width}, rows);
  StackLayer layer{.width = width, .count = net.layers};
  layer.add_attention(net.heads, rows, std::clamp<double>(patches, 1, net.patches_per_image));
  layer.add_mlp(net.ffn, net.gated_mlp, rows);
  const double merged = width * net.patches_per_token;
  const double inner = std::min<double>(merged, 2.0 * decoder_width);
  StackLayer projector{.width = 1.0 * decoder_width, .count = net.projectors};
  projector.add(entering(merged, inner), image_tokens / sequence_length);
  projector.add(leaving(inner, decoder_width), image_tokens / sequence_length);
  return {input, layer, projector};
}

}  // namespace trainsim
