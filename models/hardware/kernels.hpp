#pragma once

#include "models/hardware/gpu.hpp"

namespace trainsim {

/// `batch` products of an m x k by a k x n matrix.
struct Gemm {
  double m = 0;
  double n = 0;
  double k = 0;
  double batch = 1;
  Precision precision = Precision::bf16;
  Bytes output_traffic{2};  ///< For each output element; more when it is added to a gradient.
};

/// One fused attention kernel.
struct Attention {
  double heads = 0;  ///< Over the whole batch.
  double queries = 0;
  double mean_keys = 0;  ///< That a query attends to, after the mask.
  double most_keys = 0;
  double key_dim = 0;
  double value_dim = 0;
};

/// Arithmetic speed under the GPU's power limit, over that at its rated power.
double power_pace(const Gpu& gpu);
/// GEMM speed in training, over that of a short benchmark at the rated power.
double sustained_pace(const Gpu& gpu, Precision precision);

/// `pace` scales the arithmetic rate: the clock that the GPU sustains, and the quality of the kernel.
Seconds gemm_time(const Gpu& gpu, const Gemm& gemm, double pace = 1);

/// `efficiency` is the share of the BF16 peak that the kernel reaches on long sequences with 128-wide heads.
Seconds attention_forward_time(const Gpu& gpu, const Attention& attention, double efficiency);
Seconds attention_backward_time(const Gpu& gpu, const Attention& attention, double efficiency);

/// A kernel bound by memory traffic.
Seconds streaming_time(const Gpu& gpu, Bytes traffic);

/// How much longer the slowest of `count` GPUs takes than the average one.
double slowest_gpu_factor(const Gpu& gpu, int count);

/// The time of two things that overlap, but not perfectly when they are about as long.
Seconds smooth_max(Seconds first, Seconds second);

}  // namespace trainsim
