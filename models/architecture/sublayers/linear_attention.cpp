#include "models/architecture/sublayers/sublayers.hpp"

// Gated DeltaNet (arXiv 2412.06464), which also stands for its kin.

namespace trainsim {

void add_linear_attention(const Model& model, Operations& operations) {
  constexpr double chunk = 64;
  const LinearAttention& shape = *model.linear_attention;
  const double hidden = model.hidden;
  const double values = 1.0 * shape.value_heads * shape.value_dim;
  const double mixed = 2.0 * shape.key_heads * shape.key_dim + values;
  const double state = values * shape.key_dim;
  const auto add = [&](const auto& work, Module module = Module::other) {
    operations.push_back({work, Region::attention, module});
  };
  // Each head also has a decay and a rate of writing.
  add(entering(hidden, mixed + 2.0 * shape.value_heads, 2));
  if (shape.conv > 0) add(convolution(mixed, shape.conv));
  // Three products with the state, and five inside the chunk.
  const double in_chunk = chunk * shape.value_heads * (3.0 * shape.key_dim + 2.0 * shape.value_dim);
  add(Scan{mixed, values, state / chunk, Flops(2 * (3 * state + in_chunk)), chunk}, Module::attention);
  if (shape.gate_rank > 0) add(Linear{hidden, 1.0 * shape.gate_rank});
  add(Linear{shape.gate_rank > 0 ? shape.gate_rank : hidden, values, Linear::Split::outputs});
  add(gating(values));
  add(leaving(values, hidden));
}

}  // namespace trainsim
