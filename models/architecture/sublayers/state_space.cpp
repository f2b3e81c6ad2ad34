#include "models/architecture/sublayers/sublayers.hpp"

// Mamba (arXiv 2312.00752) and Mamba-2 (arXiv 2405.21060).

namespace trainsim {

void add_state_space(const Model& model, Operations& operations) {
  constexpr double chunk = 128;
  const StateSpace& shape = *model.state_space;
  const double inner = shape.inner;
  const double state = inner * shape.state;
  const auto add = [&](const auto& work, Module module = Module::other) {
    operations.push_back({work, Region::attention, module});
  };
  if (shape.step_rank > 0) {
    add(entering(model.hidden, 2 * inner));
    add(convolution(inner, shape.conv + 1));
    add(leaving(inner, shape.step_rank + 2.0 * shape.state));
    add(Linear{1.0 * shape.step_rank, inner, Linear::Split::outputs});
    add(Scan{2 * inner, inner, state / chunk, Flops(9 * state), chunk}, Module::attention);
    add(gating(inner, state + 2 * inner));
  } else {
    const double selectors = 2.0 * shape.groups * shape.state;
    add(entering(model.hidden, 2 * inner + selectors + shape.heads));
    add(convolution(inner + selectors, shape.conv + 1));
    // The state is written and read, and inside a chunk the scan is a masked attention.
    add(Scan{inner + selectors, inner, state / chunk, Flops(4 * state + chunk * (selectors + 2 * inner)),
             chunk},
        Module::attention);
    add(gating(inner, inner + 3.0 * shape.heads));
  }
  add(leaving(inner, model.hidden));
}

}  // namespace trainsim
