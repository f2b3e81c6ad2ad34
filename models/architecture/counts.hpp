#pragma once

#include "models/architecture/operation.hpp"

namespace trainsim {

double total_parameters(const Model& model);
/// Those that one token uses.
double active_parameters(const Model& model);
double lora_parameters(const Model& model, int rank);

/// Forward and backward FLOPs for one token.
struct TokenFlops {
  Flops matrices;
  Flops causal_attention;
  Flops full_attention;  ///< As if there were no mask.
};
TokenFlops flops_per_token(const Model& model, double sequence_length, int lora_rank);

}  // namespace trainsim
