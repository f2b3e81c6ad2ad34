#include "models/architecture/stack.hpp"

#include "models/architecture/sublayers/sublayers.hpp"

namespace trainsim {

void StackLayer::add_norm(double channels, double rows) {
  add(norm(Model(), channels, Region::mlp).work, rows, Module::norm);
}

void StackLayer::add_residual(double rows) {
  add(Pointwise{.width = width, .forward = 3, .backward = 3}, rows);
}

void StackLayer::add_attention(int heads, double rows, double keys, double source) {
  const int head_dim = static_cast<int>(width / heads);
  add_norm(width, rows);
  if (source > 0) {
    add(entering(width, width), rows);
    add(entering(source, 2 * width, 2), keys);
  } else {
    add(entering(width, 3 * width, 3), rows);
  }
  add(Attend{{heads, heads, head_dim, head_dim}, 0, false, keys}, rows, Module::attention);
  add(leaving(width, width), rows);
  add_residual(rows);
}

void StackLayer::add_mlp(double ffn, bool is_gated, double rows) {
  Model kind;
  kind.gated_mlp = is_gated;
  Operations mlp;
  trainsim::add_mlp(kind, width, ffn, Region::mlp, mlp);
  add_norm(width, rows);
  for (const Operation& each : mlp) add(each.work, rows, each.module);
  add_residual(rows);
}

double weights_of(const Stack& stack) {
  double weights = 0;
  for (const StackLayer& layer : stack) {
    for (const Operation& operation : layer.operations) {
      if (const auto* linear = std::get_if<Linear>(&operation.work))
        weights += linear->weights() * layer.count;
      if (const auto* pointwise = std::get_if<Pointwise>(&operation.work))
        weights += pointwise->weights * layer.count;
    }
  }
  return weights;
}

TokenFlops flops_of(const Stack& stack) {
  Flops matrices;
  Flops attention;
  for (const StackLayer& layer : stack) {
    for (const Operation& operation : layer.operations) {
      const double rows = operation.rows * layer.count;
      if (const auto* linear = std::get_if<Linear>(&operation.work))
        matrices += Flops(6 * linear->weights() * rows);
      if (const auto* attend = std::get_if<Attend>(&operation.work))
        attention +=
            Flops(6.0 * attend->heads * (attend->head_dim + attend->value_dim) * attend->keys * rows);
    }
  }
  return {matrices, attention, attention};
}

}  // namespace trainsim
