#pragma once

#include <string>

#include "models/names.hpp"
#include "models/units.hpp"

namespace trainsim {

enum class Precision { bf16, fp16, fp8, fp4 };
template <>
inline constexpr auto names_of<Precision> = spelled("bf16", "fp16", "fp8", "fp4");

constexpr bool is_quantized(Precision precision) { return precision >= Precision::fp8; }
/// FP4 has a scale of one byte for every 16 elements.
constexpr Bytes element_size(Precision precision) {
  return Bytes(precision == Precision::fp4 ? 0.5625 : is_quantized(precision) ? 1 : 2);
}

/// The server that a GPU usually comes in: the defaults of a blueprint.
struct UsualNode {
  int gpus = 0;
  int nvlink_domain = 0;
  int per_rack = 0;
  Bandwidth nic_bandwidth;
  Watts host_power;  ///< All but its GPUs.
  Bytes host_memory;
  Dollars price;
};

struct Gpu {
  std::string name;
  bool is_built_in = false;  ///< Or changed from one that is.

  FlopRate bf16_flops;
  FlopRate fp8_flops;  ///< Zero without FP8 units.
  FlopRate fp4_flops;
  int multiprocessors = 0;
  Bytes memory;
  Bandwidth memory_bandwidth;
  Bandwidth nvlink_bandwidth;  ///< Each way.
  bool is_meshed = false;      ///< Its domain has no switch.
  Bandwidth host_bandwidth;    ///< A copy to or from pinned host memory.
  Watts max_power;
  Watts rated_power;  ///< The limit at which its speeds hold.

  Watts idle_power;

  double memory_efficiency = 1;
  double gemm_efficiency = 1;
  double fp8_efficiency = 1;  ///< Over that.
  double gemm_ramp = 0;       ///< A tile's prologue and epilogue, in elements of the inner dimension.
  double attention_efficiency = 1;
  double portable_attention_efficiency = 1;  ///< Kernels that use no instruction newer than Ampere's.
  bool sdpa_is_native = false;
  Seconds kernel_latency;

  double sustained_clock = 1;  ///< Tensor throughput under the power limit, over that of a short benchmark.
  double sustained_clock_fp8 = 1;
  double speed_spread = 0;  ///< Standard deviation of speed from one GPU to the next.

  double nvlink_efficiency = 1;
  double nvls_efficiency = 0;       ///< Zero if the NVSwitch cannot reduce.
  Bandwidth low_latency_bandwidth;  ///< The most that NCCL's LL protocol moves inside a domain.
  Bandwidth channel_bandwidth;
  Seconds collective_latency;  ///< Added to every collective.

  UsualNode node;

  FlopRate peak(Precision precision) const {
    return precision == Precision::fp4 ? fp4_flops : precision == Precision::fp8 ? fp8_flops : bf16_flops;
  }
};

}  // namespace trainsim
