#include "models/training/lowering/block_writer.hpp"

// The operations that mix tokens, and so need the rest of a sequence from its other ranks.

namespace trainsim {
namespace {

// FlashAttention-3 reports about 1.2 PFLOP/s in FP8 against 0.74 in BF16 at best; training gains less.
constexpr double fp8_attention_speedup = 1.25;
// Softmax, mask and dropout each read and write the scores.
constexpr Bytes score_forward_traffic{9};
constexpr Bytes score_backward_traffic{11};
// Batched products of heads that are no multiple of 16 bytes. Set from BLOOM's heads of 108 against 144.
constexpr double ragged_head_slowdown = 5;
// A chunked scan is many small products. No measurement backs this share of the peak.
constexpr double scan_efficiency = 0.15;
constexpr double scan_kernels = 6;

}  // namespace

Lowered BlockWriter::unfused_attention(const Attention& shape) const {
  const double keys = shape.most_keys;
  const double slowdown = std::fmod(shape.key_dim, 8) == 0 ? 1 : ragged_head_slowdown;
  Lowered lowered;
  for (const Gemm& product : {Gemm{shape.queries, keys, shape.key_dim, shape.heads},
                              Gemm{shape.queries, shape.value_dim, keys, shape.heads}}) {
    lowered.forward.add(Launch{gemm(product).time * slowdown, 2});
    lowered.backward.add(Launch{(gemm({product.m, product.k, product.n, product.batch}).time +
                                 gemm({product.k, product.n, product.m, product.batch}).time) *
                                    slowdown,
                                4});
  }
  const double scores = shape.heads * shape.queries * keys;
  lowered.forward.add(
      Launch{streaming_time(gpu_, score_forward_traffic * scores / software_.attention_efficiency), 2});
  lowered.backward.add(
      Launch{streaming_time(gpu_, score_backward_traffic * scores / software_.attention_efficiency), 2});
  // The scores before and after dropout, and the mask.
  lowered.yields = Bytes(5) * scores;
  return lowered;
}

/// In `pieces` kernels that each see a part of the keys.
Lowered BlockWriter::fused_attention(const Attention& shape, int pieces) const {
  const bool is_native = software_.uses_native_attention(gpu_);
  // Its measured efficiency already holds what the rated power does to the clock.
  double efficiency = (is_native ? gpu_.attention_efficiency : gpu_.portable_attention_efficiency) *
                      software_.attention_efficiency * power_pace(gpu_);
  if (software_.fp8_attention && is_quantized(training_.precision)) efficiency *= fp8_attention_speedup;
  Attention piece = shape;
  piece.mean_keys /= pieces;
  piece.most_keys /= pieces;
  Lowered lowered;
  lowered.forward.add(Launch{attention_forward_time(gpu_, piece, efficiency) * pieces, 3.0 * pieces});
  lowered.backward.add(Launch{attention_backward_time(gpu_, piece, efficiency) * pieces, 5.0 * pieces});
  if (pieces > 1) {
    // Each later piece's output is merged into the total, and its gradients are added up.
    const Launch merge =
        streaming(3 * half_float * shape.heads * shape.queries * shape.value_dim * (pieces - 1), pieces - 1);
    lowered.forward.add(merge);
    lowered.backward.add(merge);
  }
  return lowered;
}

/// Each rank trades its part of the sequence for whole sequences of some heads, and back.
void BlockWriter::swap_heads(Lowered& lowered, Bytes inputs, Bytes outputs) {
  constexpr int input_tensors = 3;
  const Script in = exchange({Role::context, {Op::alltoall, inputs / input_tensors}, input_tensors});
  const Script out = exchange({Role::context, {Op::alltoall, outputs}});
  lowered.forward.add_first(in);
  lowered.forward.add(out);
  lowered.backward.add_first(out);
  lowered.backward.add(in);
}

Lowered BlockWriter::lower(const Attend& attend, const Operation& /*operation*/) {
  const int length = training_.sequence_length;
  // An image is whole on one rank.
  const int ranks = attend.keys > 0 ? 1 : layout_.context;
  const ContextMethod method = layout_.context_method;
  const bool is_unfused = software_.attention_kernel == AttentionKernel::unfused;
  const int reach = attend.window > 0 ? std::min(length, attend.window) : length;
  // Keys travel only as far as the window reaches.
  const int hops = std::min(ranks - 1, ceil_div(reach, std::max(1, length / ranks)));
  const bool by_heads = method == ContextMethod::all_to_all;
  const Attention shape{
      .heads = 1.0 * training_.micro_batch * attend.heads / layout_.tensor / (by_heads ? ranks : 1),
      .queries = tokens_ / training_.micro_batch * (by_heads ? ranks : 1),
      .mean_keys = attend.mean_keys(training_.attended_length()),
      .most_keys = attend.keys > 0 ? attend.keys : (is_unfused ? length : reach),
      .key_dim = 1.0 * attend.head_dim,
      .value_dim = 1.0 * attend.value_dim};
  Lowered lowered = is_unfused ? unfused_attention(shape)
                               : fused_attention(shape, method == ContextMethod::ring ? hops + 1 : 1);

  const Bytes each = half_float * tokens_ / layout_.tensor;
  const Bytes queries = each * attend.heads * attend.head_dim;
  const Bytes keys_and_values = each * attend.kv_heads * (attend.head_dim + attend.value_dim);
  const Bytes output = each * attend.heads * attend.value_dim;
  lowered.needs = lowered.result = output;
  (attend.is_latent && training_.recompute.modules[Module::latent_up] ? lowered.scratch : lowered.needs) +=
      queries + keys_and_values;
  if (ranks == 1) return lowered;

  if (method == ContextMethod::ring) {
    // The last piece has nothing left to hide, and the gradients travel with the keys and values.
    const double hidden = hops / (hops + 1.0);
    for (const auto& [script, size] :
         {std::pair(&lowered.forward, keys_and_values), std::pair(&lowered.backward, 2 * keys_and_values)}) {
      Script early = *script;
      Script last = *script;
      for (std::size_t index = 0; index < early.lines.size(); ++index) {
        auto& first = std::get<Launch>(early.lines[index]);
        first = {first.time * hidden, first.count * hidden};
        last.lines[index] = Launch{first.time / hops, first.count / hops};
      }
      *script = exchange({Role::context, {Op::sendrecv, size}, hops}, early, 1);
      script->add(last);
    }
  } else if (by_heads) {
    swap_heads(lowered, queries + keys_and_values, output);
  } else {
    const Script gather = exchange({Role::context, {Op::all_gather, keys_and_values * ranks}});
    for (Script* script : {&lowered.forward, &lowered.backward}) script->add_first(gather);
    lowered.backward.add(exchange({Role::context, {Op::reduce_scatter, keys_and_values * ranks}}));
    lowered.scratch += 2 * keys_and_values * (ranks - 1);
  }
  return lowered;
}

Lowered BlockWriter::lower(const Scan& scan, const Operation& /*operation*/) {
  const double tokens = tokens_ / layout_.tensor;
  const Bytes inputs = half_float * tokens * scan.inputs;
  const Bytes outputs = half_float * tokens * scan.outputs;
  // Each chunk's state is written and read in FP32.
  const Bytes states = Bytes(4) * tokens * scan.state;
  Launch forward = streaming(2 * (inputs + states) + outputs, scan_kernels);
  forward.time = smooth_max(forward.time, scan.forward * tokens /
                                              (gpu_.bf16_flops * scan_efficiency * power_pace(gpu_) *
                                               software_.attention_efficiency));
  // The backward pass makes the states again, and then takes twice as long.
  Lowered lowered{{{forward}}, {{Launch{3 * forward.time, 3 * scan_kernels}}}, inputs, Bytes(), 2 * states};
  swap_heads(lowered, inputs, outputs);
  return lowered;
}

}  // namespace trainsim
