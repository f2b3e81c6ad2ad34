#pragma once

#include <optional>
#include <string>

#include "models/architecture/operation.hpp"
#include "models/hardware/gpu.hpp"

namespace trainsim {

enum class Framework { megatron, torchtitan, deepspeed };
template <>
inline constexpr auto names_of<Framework> = spelled("megatron", "torchtitan", "deepspeed");

enum class AttentionKernel { unfused, portable, native, sdpa };
template <>
inline constexpr auto names_of<AttentionKernel> = spelled("unfused", "portable", "native", "sdpa");

/// What one data-parallel collective carries.
enum class DataUnit { bucket, layer };
template <>
inline constexpr auto names_of<DataUnit> = spelled("bucket", "layer");

enum class Sharding { none, zero1, zero2, zero3 };
template <>
inline constexpr auto names_of<Sharding> = spelled("none", "zero1", "zero2", "zero3");

enum class GradientPrecision { bf16, fp16, fp32 };
template <>
inline constexpr auto names_of<GradientPrecision> = spelled("bf16", "fp16", "fp32");

enum class Dispatcher { all_to_all, deepep, hybridep };
template <>
inline constexpr auto names_of<Dispatcher> = spelled("all-to-all", "deepep", "hybridep");

enum class ExpertGemm { separate, grouped, fused };
template <>
inline constexpr auto names_of<ExpertGemm> = spelled("separate", "grouped", "fused");

enum class Fp8Recipe { tensorwise, blockwise, mxfp8 };
template <>
inline constexpr auto names_of<Fp8Recipe> = spelled("tensorwise", "blockwise", "mxfp8");

/// How a training stack runs a model, and how well. sim/keys/software.cpp explains each member.
struct Software {
  std::string name;

  std::optional<Framework> framework;

  bool sequence_parallel = true;
  bool tensor_overlap = true;
  bool data_overlap = true;
  DataUnit data_unit = DataUnit::bucket;
  PerEnum<Sharding, bool> single_rail;
  bool pipeline_overlap = true;
  bool expert_overlap = false;
  Dispatcher dispatcher = Dispatcher::deepep;
  ExpertGemm expert_gemm = ExpertGemm::grouped;
  bool fused_permute = true;
  PerEnum<Region, bool> cuda_graphs;
  bool fused_kernels = true;
  bool fused_norm = false;
  bool compiled = false;
  Fp8Recipe fp8_recipe = Fp8Recipe::tensorwise;
  bool fp8_attention = false;
  bool fp8_gather = false;
  bool fused_gradient_accumulation = true;
  bool fp32_shards = false;
  bool master_weights = true;
  bool split_logits = true;
  bool lean_loop = false;
  GradientPrecision gradient_precision = GradientPrecision::bf16;
  AttentionKernel attention_kernel = AttentionKernel::native;

  double gemm_efficiency = 1;
  double grouped_efficiency = 1;
  double block_scaling_efficiency = 1;
  double attention_efficiency = 1;
  double memory_passes = 1;
  double routing_passes = 1;
  double routing_imbalance = 1;
  double collective_efficiency = 1;
  double data_efficiency = 1;
  double all_to_all_efficiency = 1;
  double deepep_efficiency = 1;
  double hybridep_efficiency = 1;
  double overlap_share = 1;
  double pairing_share = 1;
  double overlap_slowdown = 0;
  Seconds launch_overhead;
  Seconds expert_overhead;
  Seconds routing_overhead;
  Seconds batch_overhead;
  Seconds step_overhead;
  Seconds step_jitter;

  Seconds lean_jitter;
  double modulation_passes = 1;
  double sampling_bytes = 0;
  Seconds sampling_overhead;
  double gather_efficiency = 1;

  double decode_efficiency = 1;
  double decode_expert_efficiency = 1;
  double decode_collective_share = 1;
  Seconds decode_kernel_overhead;
  Seconds decode_overhead;
  Seconds decode_node_overhead;
  Seconds response_overhead;
  double rl_trainer_efficiency = 1;
  Seconds rl_micro_batch_overhead;
  Seconds rl_cycle_overhead;
  double swap_efficiency = 1;
  Seconds sync_overhead;
  Bandwidth sync_rate;

  double logit_bytes = 4;
  double gradient_buffer_bytes = 0;
  double allocator_slack = 0;

  Bytes gradient_size() const { return Bytes(gradient_precision == GradientPrecision::fp32 ? 4 : 2); }
  bool scales_blocks(Precision precision) const {
    return precision == Precision::fp4 ||
           (precision == Precision::fp8 && fp8_recipe != Fp8Recipe::tensorwise);
  }
  bool fuses() const { return fused_kernels || compiled; }
  /// Whether the weights, and so the optimizer's moments, exist only in 16 bits.
  bool is_wholly_narrow() const { return !master_weights && !fp32_shards; }
  bool uses_native_attention(const Gpu& gpu) const {
    return attention_kernel == AttentionKernel::native ||
           (attention_kernel == AttentionKernel::sdpa && gpu.sdpa_is_native);
  }
  bool captures_step() const { return cuda_graphs[Region::ends]; }
};

}  // namespace trainsim
