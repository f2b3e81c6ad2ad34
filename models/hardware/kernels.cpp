#include "models/hardware/kernels.hpp"

#include <algorithm>

namespace trainsim {
namespace {

struct Tile {
  double rows;
  double columns;
  double efficiency;
};

// Smaller tiles fill the multiprocessors sooner but reuse less data. The efficiencies are assumptions.
constexpr std::array<Tile, 5> tiles{
    {{128, 256, 1}, {256, 128, 1}, {128, 128, 0.92}, {64, 128, 0.75}, {64, 64, 0.55}}};

// Libraries split the last wave's tiles over idle multiprocessors, which is assumed to win half of it back.
constexpr double last_wave_recovered = 0.5;
// Rows that are not a multiple of 16 bytes lose vector loads; from a 1024 x 2145 x 1024 product on an A100.
constexpr double ragged_efficiency = 0.8;

// Voltage falls with the clock, so the power above idle goes as between its square and its cube. An
// assumption.
constexpr double power_exponent = 2.5;
// Below this share of their speed, the multiprocessors no longer keep the memory busy. An assumption.
constexpr double clock_to_fill_memory = 0.8;
// FP4 is taken to gain its rating over FP8's to this power. No measurement backs it.
constexpr double fp4_gain_exponent = 0.7;

// The next four are read off FlashAttention-3's published curves.
constexpr double attention_ramp_keys = 260;
constexpr double attention_block_rows = 128;
constexpr double softmax_cost_in_dims = 128;
constexpr double backward_efficiency = 0.87;
// What the best kernels reach on Hopper with heads of any width.
constexpr double best_attention_efficiency = 0.65;
constexpr FlopRate hopper_multiprocessor{7.5e12};
// The backward pass recomputes the scores: five products against the forward's two.
constexpr double backward_products = 2.5;

double tiled_outputs(const Gpu& gpu, const Gemm& gemm, const Tile& tile) {
  const double count = std::ceil(gemm.m / tile.rows) * std::ceil(gemm.n / tile.columns) * gemm.batch;
  const double idle = round_up(count, gpu.multiprocessors) - count;
  return (count + idle * (1 - last_wave_recovered)) * tile.rows * tile.columns / tile.efficiency;
}

Seconds attention_math_time(const Gpu& gpu, const Attention& attention, double efficiency) {
  const double dims = attention.key_dim + attention.value_dim;
  // Narrow heads spend more of their time on the softmax, and the more so as tensor cores outgrow the units
  // for exponentials. Wide heads gain only what that leaves.
  const double softmax =
      softmax_cost_in_dims * std::max(1.0, gpu.bf16_flops / gpu.multiprocessors / hopper_multiprocessor);
  const double cost_per_score =
      2 * std::max(dims * std::min(1.0, gpu.attention_efficiency / best_attention_efficiency),
                   (dims + softmax) * 256 / (256 + softmax));
  const double scores = attention.heads * attention.queries * (attention.mean_keys + attention_ramp_keys);
  // While the last block of rows runs, half of the multiprocessors are already idle.
  const double tail = 0.5 * gpu.multiprocessors * attention_block_rows * attention.most_keys;
  return Flops((scores + tail) * cost_per_score) / (gpu.bf16_flops * efficiency);
}

}  // namespace

Seconds smooth_max(Seconds first, Seconds second) {
  const double first_squared = first.value() * first.value();
  const double second_squared = second.value() * second.value();
  return Seconds(std::sqrt(std::sqrt(first_squared * first_squared + second_squared * second_squared)));
}

double power_pace(const Gpu& gpu) {
  if (gpu.max_power >= gpu.rated_power) return 1;
  const double share = (gpu.max_power - gpu.idle_power) / (gpu.rated_power - gpu.idle_power);
  return std::pow(std::max(share, 1e-3), 1 / power_exponent);
}

double sustained_pace(const Gpu& gpu, Precision precision) {
  const double clock = is_quantized(precision) ? gpu.sustained_clock_fp8 : gpu.sustained_clock;
  const bool outruns_fp8 =
      precision == Precision::fp4 && gpu.fp4_flops > gpu.fp8_flops && gpu.fp8_flops > FlopRate();
  return clock * power_pace(gpu) *
         (outruns_fp8 ? std::pow(gpu.fp4_flops / gpu.fp8_flops, fp4_gain_exponent - 1) : 1);
}

Seconds streaming_time(const Gpu& gpu, Bytes traffic) {
  return traffic / (gpu.memory_bandwidth * gpu.memory_efficiency *
                    std::min(1.0, power_pace(gpu) / clock_to_fill_memory));
}

Seconds gemm_time(const Gpu& gpu, const Gemm& gemm, double pace) {
  double outputs = std::numeric_limits<double>::infinity();
  for (const Tile& tile : tiles) outputs = std::min(outputs, tiled_outputs(gpu, gemm, tile));
  const bool ragged = std::fmod(gemm.n, 8) != 0;
  const FlopRate rate = gpu.peak(gemm.precision) * gpu.gemm_efficiency *
                        (is_quantized(gemm.precision) ? gpu.fp8_efficiency : 1) * pace *
                        (ragged ? ragged_efficiency : 1);
  // The ramp takes the same time at any precision, so it is worth more elements at a faster one.
  const double ramp = gpu.gemm_ramp * (gpu.peak(gemm.precision) / gpu.bf16_flops);
  const Seconds math = Flops(2 * outputs * (gemm.k + ramp)) / rate;
  const Bytes traffic =
      (element_size(gemm.precision) * (gemm.m + gemm.n) * gemm.k + gemm.output_traffic * gemm.m * gemm.n) *
      gemm.batch;
  return gpu.kernel_latency + smooth_max(math, streaming_time(gpu, traffic));
}

// Assumed: the main kernel has one small one beside it going forward, and three going back.
Seconds attention_forward_time(const Gpu& gpu, const Attention& attention, double efficiency) {
  return 2 * gpu.kernel_latency + attention_math_time(gpu, attention, efficiency);
}

Seconds attention_backward_time(const Gpu& gpu, const Attention& attention, double efficiency) {
  return 4 * gpu.kernel_latency +
         backward_products * attention_math_time(gpu, attention, efficiency * backward_efficiency);
}

double slowest_gpu_factor(const Gpu& gpu, int count) {
  // The leading term of the expected maximum of normal draws.
  return 1 + gpu.speed_spread * std::sqrt(2 * std::log(count));
}

}  // namespace trainsim
