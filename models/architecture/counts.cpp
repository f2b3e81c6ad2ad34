#include "models/architecture/counts.hpp"

#include <map>

namespace trainsim {
namespace {

/// The sum of `figure` over the operations of the layers and the loss.
template <class Figure>
double sum_over(const Model& model, Figure figure) {
  const auto sum = [&](const Operations& operations) {
    double total = 0;
    for (const Operation& operation : operations) total += figure(operation);
    return total;
  };
  std::map<Layer, double> known;
  double total =
      sum(loss_operations(model)) + model.prediction_layers * sum(layer_operations(model, model.layers));
  for (int index = 0; index < model.layers; ++index) {
    const auto [entry, is_new] = known.try_emplace(model.layer_at(index));
    if (is_new) entry->second = sum(layer_operations(model, index));
    total += entry->second;
  }
  return total;
}

double parameters_with(const Model& model, int MixtureOfExperts::*experts) {
  const auto weights = Overloaded{
      [&](const Linear& linear) {
        return linear.weights() + (model.biases && !linear.is_sensitive ? linear.outputs : 0);
      },
      [](const Pointwise& pointwise) { return pointwise.weights; }, [](const auto&) { return 0.0; }};
  const double tables = model.vocab * (model.tied_embeddings ? 1.0 : 2.0) + model.learned_positions;
  return tables * model.hidden + model.other_weights * model.layers +
         sum_over(model, [&](const Operation& operation) {
           return std::visit(weights, operation.work) *
                  (operation.region == Region::experts ? (*model.moe).*experts : 1);
         });
}

}  // namespace

double total_parameters(const Model& model) { return parameters_with(model, &MixtureOfExperts::experts); }
double active_parameters(const Model& model) { return parameters_with(model, &MixtureOfExperts::top_k); }

double lora_parameters(const Model& model, int rank) {
  return sum_over(model, [&](const Operation& operation) {
    const auto* linear = std::get_if<Linear>(&operation.work);
    return takes_adapter(operation) ? rank * (linear->inputs + linear->outputs) : 0;
  });
}

TokenFlops flops_per_token(const Model& model, double sequence_length, int lora_rank) {
  const auto multiplied = Overloaded{[](const Linear& linear) { return linear.weights(); },
                                     [&](const Logits&) { return 1.0 * model.hidden * model.vocab; },
                                     [](const auto&) { return 0.0; }};
  const double matrices = sum_over(model, [&](const Operation& operation) {
    return std::visit(multiplied, operation.work) *
           (operation.region == Region::experts ? model.moe->top_k : 1);
  });
  const auto mixing = [&](bool is_masked) {
    const auto forward =
        Overloaded{[&](const Attend& attend) {
                     return 2.0 * attend.heads * (attend.head_dim + attend.value_dim) *
                            (is_masked ? attend.mean_keys(sequence_length) : sequence_length);
                   },
                   [](const Scan& scan) { return scan.forward.value(); }, [](const auto&) { return 0.0; }};
    return Flops(
        3 * sum_over(model, [&](const Operation& operation) { return std::visit(forward, operation.work); }));
  };
  // A frozen matrix needs no weight gradient.
  return {Flops(lora_rank > 0 ? 4 * matrices + 6 * lora_parameters(model, lora_rank) : 6 * matrices),
          mixing(true), mixing(false)};
}

}  // namespace trainsim
