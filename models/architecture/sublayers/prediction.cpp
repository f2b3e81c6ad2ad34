#include "models/architecture/sublayers/sublayers.hpp"

// Multi-token prediction (arXiv 2412.19437, 2.2). It shares the embedding and the output matrix.

namespace trainsim {

void add_prediction_input(const Model& model, Operations& operations) {
  // The last hidden state and the next token's embedding are joined.
  operations.push_back(norm(model, 2.0 * model.hidden, Region::ends));
  operations.push_back({entering(2.0 * model.hidden, model.hidden), Region::ends});
}

void add_prediction_output(const Model& model, Operations& operations) {
  operations.push_back(norm(model, model.hidden, Region::ends));
  operations.push_back({Logits{.owns_weights = false}, Region::ends});
}

}  // namespace trainsim
