#include "models/architecture/sublayers/sublayers.hpp"

namespace trainsim {

Operation norm(const Model& model, double width, Region region) {
  return {Pointwise{.width = width,
                    .backward = 3,
                    .kept = 1,
                    .feeds_matrix = true,
                    .weights = width * (model.biases ? 2 : 1),
                    .unfused = unfused_norm},
          region, Module::norm};
}

Operations layer_operations(const Model& model, int index, int tensor_ranks) {
  Operations operations;
  const bool predicts = index >= model.layers;
  if (predicts) add_prediction_input(model, operations);
  for (const Sublayer sublayer : model.layer_at(index)) {
    const Region region = sublayer == Sublayer::experts ? Region::router
                          : sublayer == Sublayer::mlp   ? Region::mlp
                                                        : Region::attention;
    operations.push_back(norm(model, model.hidden, region));
    switch (sublayer) {
      case Sublayer::attention: add_attention(model, false, tensor_ranks, operations); break;
      case Sublayer::window: add_attention(model, true, tensor_ranks, operations); break;
      case Sublayer::linear_attention: add_linear_attention(model, operations); break;
      case Sublayer::state_space: add_state_space(model, operations); break;
      case Sublayer::mlp: add_mlp(model, model.hidden, model.ffn, region, operations); break;
      case Sublayer::experts: add_experts(model, operations); break;
    }
    const Pointwise residual{.width = 1.0 * model.hidden, .forward = 3, .backward = 3};
    operations.push_back({residual, region});
  }
  if (predicts) add_prediction_output(model, operations);
  return operations;
}

Operations loss_operations(const Model& model) {
  return {norm(model, model.hidden, Region::ends), {Logits{}, Region::ends}};
}

}  // namespace trainsim
