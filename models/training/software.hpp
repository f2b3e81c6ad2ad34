#pragma once

#include <string>

#include "models/names.hpp"
#include "models/units.hpp"

namespace trainsim {

enum class AttentionKernel { unfused, portable, native };
template <>
inline constexpr auto names_of<AttentionKernel> = spelled("unfused", "portable", "native");

enum class GradientPrecision { bf16, fp16, fp32 };
template <>
inline constexpr auto names_of<GradientPrecision> = spelled("bf16", "fp16", "fp32");

/// What a training stack overlaps, and how good its kernels are.
struct Software {
  std::string name;

  bool sequence_parallel = true;
  bool tensor_overlap = true;
  bool data_overlap = true;
  bool pipeline_overlap = true;  ///< A stage does not wait for its own sends.
  bool expert_overlap = false;
  bool merged_dispatch = false;  ///< A token goes once to each GPU or domain, not once to each expert.
  bool cuda_graphs = false;
  bool fp8_attention = false;
  bool fp8_gather = false;                  ///< Sharded weights are gathered in FP8.
  bool fused_gradient_accumulation = true;  ///< The weight-gradient GEMM adds to the gradient itself.
  GradientPrecision gradient_precision = GradientPrecision::bf16;
  AttentionKernel attention_kernel = AttentionKernel::native;

  double gemm_efficiency = 1;        ///< Against the GPU's best kernels.
  double attention_efficiency = 1;   ///< Likewise.
  double memory_passes = 1;          ///< Element-wise traffic, over that of perfectly fused kernels.
  double routing_passes = 1;         ///< Likewise for sorting tokens to experts and back.
  double collective_efficiency = 1;  ///< Bandwidth beside compute, over that in nccl-tests.
  double overlap_share = 1;          ///< The part of a layer's own traffic that overlap can hide.
  double overlap_slowdown = 0;       ///< Compute time lost for each second of traffic beside it.
  Seconds launch_overhead;           ///< Host time for each kernel, without CUDA graphs.
  Seconds routing_overhead;          ///< The host's wait for the token counts, in each expert layer.
  Seconds step_overhead;             ///< Data loading, logging and the like.

  Bytes gradient_size() const { return Bytes(gradient_precision == GradientPrecision::fp32 ? 4 : 2); }
};

}  // namespace trainsim
