#pragma once

#include "models/architecture/operation.hpp"

// Each adds what lies between a sublayer's norm and its residual.

namespace trainsim {

void add_attention(const Model& model, bool is_windowed, int tensor_ranks, Operations& operations);
void add_linear_attention(const Model& model, Operations& operations);
void add_state_space(const Model& model, Operations& operations);
void add_mlp(const Model& model, double width, double ffn, Region region, Operations& operations);
void add_experts(const Model& model, Operations& operations);
/// These go before and after a layer that predicts one token further ahead.
void add_prediction_input(const Model& model, Operations& operations);
void add_prediction_output(const Model& model, Operations& operations);

Operation norm(const Model& model, double width, Region region);
/// It works in FP32, and keeps that copy.
inline constexpr Pointwise::Unfused unfused_norm{8, 13, 2, true};

/// The matrices at which a tensor-parallel region begins and ends.
inline Linear entering(double inputs, double outputs, int fused_from = 1) {
  return {inputs, outputs, Linear::Split::outputs, fused_from, true};
}
inline Linear leaving(double inputs, double outputs) { return {inputs, outputs, Linear::Split::inputs}; }

/// Multiplies by a gate that is as wide.
inline Pointwise gating(double width, double weights = 0) {
  return {.width = width,
          .is_split = true,
          .forward = 3,
          .backward = 5,
          .kept = 2,
          .feeds_matrix = true,
          .weights = weights,
          .unfused = {2, 1.75, 1}};
}
/// A short causal filter on each channel.
inline Pointwise convolution(double width, int taps) {
  return {.width = width,
          .is_split = true,
          .backward = 3,
          .kept = 1,
          .weights = width * taps,
          .unfused = {3, 2, 1}};
}

}  // namespace trainsim
