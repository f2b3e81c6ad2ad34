#include "models/architecture/sublayers/sublayers.hpp"

namespace trainsim {

void add_mlp(const Model& model, double width, double ffn, Region region, Operations& operations) {
  const int branches = model.gated_mlp ? 2 : 1;
  const Pointwise plain{.width = ffn, .is_split = true, .backward = 3, .kept = 1, .feeds_matrix = true};
  operations.push_back({entering(width, ffn * branches, branches), region});
  operations.push_back({model.gated_mlp ? gating(ffn) : plain, region, Module::activation});
  operations.push_back({leaving(ffn, width), region});
}

}  // namespace trainsim
