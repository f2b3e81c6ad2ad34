#include "models/training/lowering/block_writer.hpp"

namespace trainsim {
namespace {

// Megatron pads each rank's share of the vocabulary to this.
constexpr double vocabulary_multiple = 128;
// The logits and their gradient, in 16 bits each.
constexpr double least_logit_bytes = 4;
// Each copy of the logits is written once, and read once.
constexpr double logit_traffic = 2;
constexpr double loss_launches = 12;

/// What it takes to bring one operand of a GEMM down to 8 or 4 bits.
struct Quantizing {
  Bytes traffic;
  double kernels;
};

/// It is read, and written plain and transposed. Scales by block need kernels to lay them out, and FP4 a
/// rotation.
Quantizing quantizing(Precision precision, Fp8Recipe recipe) {
  if (precision == Precision::fp4) return {Bytes(7), 4};
  return {Bytes(4), recipe == Fp8Recipe::tensorwise ? 1.0 : 2.0};
}

/// Five Newton-Schulz iterations, of three products each.
Flops newton_schulz(const Linear& matrix) {
  const auto [side, length] = std::minmax(matrix.inputs, matrix.outputs);
  return Flops(5 * (4 * side * side * length + 2 * side * side * side));
}

}  // namespace

Launch BlockWriter::gemm(const Gemm& shape, bool of_experts) const {
  const double pace = sustained_pace(gpu_, shape.precision) * software_.gemm_efficiency *
                      (software_.scales_blocks(shape.precision) ? software_.block_scaling_efficiency : 1);
  if (!of_experts || shape.batch == 1 || software_.expert_gemm == ExpertGemm::fused)
    return {gemm_time(gpu_, shape, pace)};
  if (software_.expert_gemm == ExpertGemm::grouped)
    return {gemm_time(gpu_, shape, pace * software_.grouped_efficiency), 1,
            software_.expert_overhead * shape.batch};
  Gemm one = shape;
  one.batch = 1;
  return {gemm_time(gpu_, one, pace * software_.grouped_efficiency) * shape.batch, shape.batch};
}

/// The three GEMMs of a matrix, or of each local expert's, which share the `rows`.
Lowered BlockWriter::multiply(const Linear& linear, double rows, Precision precision, bool is_trained,
                              bool of_experts) const {
  const double copies = of_experts ? local_experts() : 1;
  const double each = rows / copies;
  const auto product = [&](double m, double n, double k, Bytes output_traffic = half_float) {
    Launch launch = gemm({m, n, k, copies, precision, output_traffic}, of_experts);
    launch.count *= software_.fused_kernels || of_experts ? 1 : linear.fused_from;
    return launch;
  };
  Lowered lowered;
  if (is_quantized(precision)) {
    const auto [traffic, kernels] = quantizing(precision, software_.fp8_recipe);
    // A frozen matrix needs no transposed copy, and a fused activation quantizes what it writes.
    const bool is_fused = of_experts && software_.expert_gemm == ExpertGemm::fused;
    const auto quantize = [&, bytes = traffic - Bytes(is_trained ? 0 : 1), count = kernels](
                              Script& script, double width, bool is_inner) {
      Launch launch = streaming(bytes * rows * width, count);
      if (of_experts && !is_fused) launch.extra_host = software_.expert_overhead * copies * count;
      if (!is_fused || !is_inner) script.add(launch);
    };
    quantize(lowered.forward, linear.inputs, linear.split == Linear::Split::inputs);
    quantize(lowered.backward, linear.outputs, linear.split == Linear::Split::outputs);
  }
  lowered.forward.add(product(each, linear.outputs, linear.inputs));
  lowered.backward.add(product(each, linear.inputs, linear.outputs));
  if (!is_trained) return lowered;
  const Bytes accumulate = 2 * software_.gradient_size();
  // zero3 adds gradients up in their shards.
  const bool accumulates = layout_.sharding != Sharding::zero3;
  const bool in_gemm = accumulates && software_.fused_gradient_accumulation;
  Launch weights = product(linear.outputs, linear.inputs, each, in_gemm ? accumulate : half_float);
  if (accumulates && !in_gemm) {
    // Each further copy of the gradient is written and read on the way.
    const Bytes traffic = half_float + accumulate + 2 * Bytes(software_.gradient_buffer_bytes);
    weights.time += streaming_time(gpu_, traffic * linear.weights() * copies * software_.memory_passes);
    weights.count *= 2;
  }
  weights.is_weight_gradient = true;
  lowered.backward.add(weights);
  return lowered;
}

void BlockWriter::add_adapter(Lowered& lowered, const Linear& linear) {
  const double rank = training_.lora_rank;
  hold(rank * (linear.inputs + linear.outputs), false, true);
  for (const Linear& half : {Linear{linear.inputs, rank}, Linear{rank, linear.outputs}}) {
    const Lowered products = multiply(half, tokens_, Precision::bf16, true);
    lowered.forward.add(products.forward);
    lowered.backward.add(products.backward);
  }
  // Dropout on the adapter's input, then scaling its output and adding that to the base's.
  lowered.forward.add(streaming(half_float * tokens_ * (2.5 * linear.inputs + 5 * linear.outputs), 3));
  lowered.backward.add(streaming(half_float * tokens_ * (5.5 * linear.inputs + 2 * linear.outputs), 3));
}

/// A tensor-parallel region gathers its input and scatters its output, or only all-reduces the output.
/// Gradients take the same way back.
void BlockWriter::add_tensor_traffic(Lowered& lowered, const Linear& whole, bool overlaps) {
  const bool leaves = whole.split == Linear::Split::inputs;
  if (!leaves && !whole.gathers_input) return;
  const double elements = tokens_ * (leaves ? whole.outputs : whole.inputs);
  Script& before = leaves ? lowered.backward : lowered.forward;
  Script& after = leaves ? lowered.forward : lowered.backward;
  const Transfer gather{
      Role::tensor,
      {Op::all_gather, (whole.is_sensitive ? half_float : element_size(training_.precision)) * elements}};
  const Transfer reduce{
      Role::tensor,
      {software_.sequence_parallel ? Op::reduce_scatter : Op::all_reduce, half_float * elements}};
  const auto beside = [&](const Transfer& transfer, const Script& kernels) {
    return exchange(transfer, kernels, software_.overlap_share);
  };
  if (!overlaps) {
    if (software_.sequence_parallel) before.add_first(exchange(gather));
    return after.add(exchange(reduce));
  }
  if (software_.sequence_parallel) before = beside(gather, before);
  if (leaves || frozen_ || !software_.sequence_parallel) {
    after = beside(reduce, after);
    return;
  }
  // The weight gradient needs the input gathered again, and hides the input gradient's way back.
  const Script weight_gradient{{after.lines.back()}};
  after.lines.pop_back();
  after = beside(gather, after);
  after.add(beside(reduce, weight_gradient));
}

Lowered BlockWriter::lower(const Linear& whole, const Operation& operation) {
  const bool of_experts = operation.region == Region::experts;
  const int ways = whole.split == Linear::Split::none ? 1
                   : of_experts                       ? layout_.expert_tensor
                                                      : layout_.tensor;
  const Linear linear = whole.divided(ways);
  const double copies = of_experts ? local_experts() : 1;
  hold((linear.weights() + (model_.biases && !linear.is_sensitive ? linear.outputs : 0)) * copies, of_experts,
       !frozen_);
  if (!frozen_)
    (of_experts ? block_.orthogonalising.expert : block_.orthogonalising.dense) +=
        newton_schulz(whole).value() * copies / ways;
  const double rows = of_experts                           ? expert_rows(true)
                      : whole.split == Linear::Split::none ? own_tokens_
                                                           : tokens_;
  Lowered lowered = multiply(linear, rows, linear.is_sensitive ? Precision::bf16 : training_.precision,
                             !frozen_, of_experts);
  lowered.result = half_float * linear.outputs * (whole.split == Linear::Split::inputs ? own_tokens_ : rows);
  if (!of_experts) add_tensor_traffic(lowered, whole, software_.tensor_overlap);
  if (frozen_ && takes_adapter(operation)) add_adapter(lowered, linear);
  return lowered;
}

Lowered BlockWriter::lower(const Lookup& /*lookup*/, const Operation& /*operation*/) {
  const double weights = round_up(1.0 * model_.vocab / layout_.tensor, vocabulary_multiple) * model_.hidden;
  const Bytes states = half_float * tokens_ * model_.hidden;
  hold(weights + 1.0 * model_.learned_positions * model_.hidden, false, !frozen_);
  // The host hands over the batch and its masks once the GPU is ready for them.
  Lowered lowered;
  lowered.forward = {{HostWait{}, streaming(2 * states, loss_launches)}};
  lowered.backward.add(streaming(2 * states));
  // The table's gradient is written out in full, then added to the running one.
  const Bytes added = software_.gradient_size() * (layout_.sharding == Sharding::zero3 ? 0 : 2);
  if (!frozen_)
    lowered.backward.add(
        Launch{.time = streaming_time(gpu_, (2 * half_float + added) * weights), .is_weight_gradient = true});
  add_tensor_traffic(
      lowered, {.outputs = 1.0 * model_.hidden, .split = Linear::Split::inputs, .is_sensitive = true}, false);
  lowered.backward.add(Launch{.count = 0, .extra_host = software_.batch_overhead});
  return lowered;
}

Lowered BlockWriter::lower(const Logits& logits, const Operation& /*operation*/) {
  const Linear head{1.0 * model_.hidden,
                    round_up(1.0 * model_.vocab / layout_.tensor, vocabulary_multiple),
                    Linear::Split::outputs,
                    1,
                    true,
                    true};
  // Tied weights are held twice only if the two ends are on different GPUs; describe_stages takes one off.
  if (logits.owns_weights) hold(head.weights(), false, !frozen_);
  Lowered lowered = multiply(head, tokens_, Precision::bf16, !frozen_);
  add_tensor_traffic(lowered, head, false);
  const double count = tokens_ * head.outputs * (software_.split_logits ? 1 : layout_.tensor);
  const Bytes each(software_.compiled ? std::min(software_.logit_bytes, least_logit_bytes)
                                      : software_.logit_bytes);
  if (!software_.split_logits)
    lowered.forward.add(exchange({Role::tensor, {Op::all_gather, half_float * count}}));
  const Launch loss{streaming_time(gpu_, each * count * logit_traffic * software_.memory_passes / 2),
                    loss_launches};
  lowered.forward.add(loss);
  lowered.backward.add_first({{loss}});
  lowered.needs = std::min(each, Bytes(least_logit_bytes)) * count;
  lowered.scratch = each * count - lowered.needs;
  return lowered;
}

}  // namespace trainsim
