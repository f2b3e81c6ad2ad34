#pragma once

#include "models/hardware/kernels.hpp"
#include "models/training/block.hpp"

namespace trainsim {

/// Adds up the kernels of a part of a block, for the forward pass and the two halves of the backward pass.
class KernelTally {
 public:
  struct Work {
    Seconds time;
    Seconds in_gemms;
    double launches = 0;

    Work operator+(const Work& other) const {
      return {time + other.time, in_gemms + other.in_gemms, launches + other.launches};
    }
  };

  KernelTally(const Training& training, const Gpu& gpu) : training_(training), gpu_(gpu) {}

  /// `copies` matrices that each take `tokens` rows.
  void linear(const Linear& linear, double tokens, Precision precision, bool trained, double copies = 1);
  /// An element-wise kernel and its gradient, given the least traffic that they could have.
  void streaming(Bytes forward_traffic, Bytes backward_traffic);
  /// Runs in `pieces` kernels that each see a part of the keys.
  void attention(const Attention& shape, int pieces);

  Work forward;
  Work input_gradient;
  Work weight_gradient;

 private:
  void add_gemm(Work& work, const Gemm& gemm) const;
  void unfused_attention(const Attention& shape);

  const Training& training_;
  const Gpu& gpu_;
};

}  // namespace trainsim
