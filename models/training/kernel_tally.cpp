#include "models/training/kernel_tally.hpp"

namespace trainsim {
namespace {

// FlashAttention-3 reports about 1.2 PFLOP/s in FP8 against 0.74 in BF16 at best; training gains less.
constexpr double fp8_attention_speedup = 1.25;
// Softmax, mask and dropout each read and write the scores.
constexpr Bytes score_forward_traffic{9};
constexpr Bytes score_backward_traffic{11};

}  // namespace

void KernelTally::add_gemm(Work& work, const Gemm& gemm) const {
  const double clock = gemm.precision == Precision::fp8 ? gpu_.sustained_clock_fp8 : gpu_.sustained_clock;
  const Seconds time = gemm_time(gpu_, gemm, clock * training_.software.gemm_efficiency);
  work = work + Work{time, time, 1};
}

void KernelTally::streaming(Bytes forward_traffic, Bytes backward_traffic) {
  const double passes = training_.software.memory_passes;
  forward =
      forward + Work{gpu_.kernel_latency + streaming_time(gpu_, forward_traffic * passes), Seconds(), 1};
  input_gradient = input_gradient +
                   Work{gpu_.kernel_latency + streaming_time(gpu_, backward_traffic * passes), Seconds(), 1};
}

void KernelTally::linear(const Linear& linear, double tokens, Precision precision, bool trained,
                         double copies) {
  add_gemm(forward, {tokens, linear.outputs, linear.inputs, copies, precision});
  add_gemm(input_gradient, {tokens, linear.inputs, linear.outputs, copies, precision});
  if (precision == Precision::fp8) {
    // Each operand is read once and written in FP8 twice, plain and transposed; a frozen matrix needs one
    // copy.
    const Bytes cast = Bytes(trained ? 4 : 3) * tokens * copies;
    streaming(cast * linear.inputs, cast * linear.outputs);
  }
  if (!trained) return;
  const Software& software = training_.software;
  const Bytes accumulate = 2 * software.gradient_size();
  add_gemm(weight_gradient, {linear.outputs, linear.inputs, tokens, copies, precision,
                             software.fused_gradient_accumulation ? accumulate : Bytes(2)});
  if (!software.fused_gradient_accumulation) {
    weight_gradient.time += streaming_time(gpu_, (Bytes(2) + accumulate) * linear.weights() * copies);
  }
}

void KernelTally::unfused_attention(const Attention& shape) {
  const double keys = shape.most_keys;
  for (const Gemm& gemm : {Gemm{shape.queries, keys, shape.key_dim, shape.heads},
                           Gemm{shape.queries, shape.value_dim, keys, shape.heads}}) {
    add_gemm(forward, gemm);
    add_gemm(input_gradient, {gemm.m, gemm.k, gemm.n, gemm.batch});
    add_gemm(input_gradient, {gemm.k, gemm.n, gemm.m, gemm.batch});
  }
  const double scores = shape.heads * shape.queries * keys / training_.software.attention_efficiency;
  forward = forward + Work{streaming_time(gpu_, score_forward_traffic * scores), Seconds(), 2};
  input_gradient = input_gradient + Work{streaming_time(gpu_, score_backward_traffic * scores), Seconds(), 2};
}

void KernelTally::attention(const Attention& shape, int pieces) {
  const Software& software = training_.software;
  if (software.attention_kernel == AttentionKernel::unfused) return unfused_attention(shape);
  // Attention leaves the tensor cores idle during each softmax, so it is not held back by the power limit.
  double efficiency = software.attention_kernel == AttentionKernel::native
                          ? gpu_.attention_efficiency
                          : gpu_.portable_attention_efficiency;
  efficiency *= software.attention_efficiency;
  if (software.fp8_attention && training_.precision == Precision::fp8) efficiency *= fp8_attention_speedup;
  Attention piece = shape;
  piece.mean_keys /= pieces;
  piece.most_keys /= pieces;
  forward = forward + Work{attention_forward_time(gpu_, piece, efficiency) * pieces, Seconds(), 2.0 * pieces};
  input_gradient = input_gradient +
                   Work{attention_backward_time(gpu_, piece, efficiency) * pieces, Seconds(), 3.0 * pieces};
  if (pieces > 1) {
    // Each later piece's output is merged into the total, and its gradients are added up.
    const Bytes output = Bytes(2) * shape.heads * shape.queries * shape.value_dim * (pieces - 1);
    streaming(3 * output, 3 * output);
  }
}

}  // namespace trainsim
