#include "models/architecture/sublayers/sublayers.hpp"

namespace trainsim {

void add_experts(const Model& model, Operations& operations) {
  const MixtureOfExperts& moe = *model.moe;
  const double hidden = model.hidden;
  const double width = moe.latent > 0 ? moe.latent : hidden;
  operations.push_back(
      {Linear{.inputs = hidden, .outputs = 1.0 * moe.experts, .is_sensitive = true}, Region::router});
  if (moe.shared_ffn > 0) add_mlp(model, hidden, moe.shared_ffn, Region::router, operations);
  if (moe.latent > 0) operations.push_back({Linear{hidden, width}, Region::router});
  operations.push_back({Route{width, false}, Region::experts});
  add_mlp(model, width, moe.ffn, Region::experts, operations);
  operations.push_back({Route{width, true}, Region::experts});
  if (moe.latent > 0) operations.push_back({Linear{width, hidden}, Region::router});
}

}  // namespace trainsim
