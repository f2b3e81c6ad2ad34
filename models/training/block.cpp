#include "models/training/block.hpp"

#include <algorithm>
#include <utility>

#include "models/training/kernel_tally.hpp"

namespace trainsim {
namespace {

constexpr Bytes half_float{2};
// The launches below, and the bytes that element-wise kernels move, are assumptions counted from what each
// operation must read and write. A profile's launch_overhead and memory_passes are fitted on top of them.

// Sorting, counting and scaling tokens: the small kernels around an expert layer's GEMMs.
constexpr double routing_launches = 20;
// A grouped GEMM launches a kernel for each expert, but from C++, at a fraction of the usual cost.
constexpr double launches_per_expert = 0.5;
// The call itself, and the events that tie its stream to the compute stream.
constexpr double launches_per_collective = 2;
// Megatron pads each rank's share of the vocabulary to this.
constexpr double vocabulary_multiple = 128;

BlockKind kind_of_layer(const Model& model, int layer) {
  if (model.has_experts_at(layer))
    return model.has_window_at(layer) ? BlockKind::experts_windowed : BlockKind::experts;
  return model.has_window_at(layer) ? BlockKind::dense_windowed : BlockKind::dense;
}

/// Builds one block's cost from its operations.
class BlockBuilder {
 public:
  BlockBuilder(const Job& job, const Gpu& gpu, int gpus_per_domain)
      : job_(job),
        model_(job.model),
        layout_(job.layout),
        software_(job.training.software),
        gpu_(gpu),
        gpus_per_domain_(gpus_per_domain),
        tokens_(1.0 * job.training.micro_batch * job.training.sequence_length / layout_.context),
        own_tokens_(software_.sequence_parallel ? tokens_ / layout_.tensor : tokens_),
        frozen_(job.training.lora_rank > 0),
        matrices_(job.training, gpu),
        core_(job.training, gpu),
        cheap_(job.training, gpu) {}

  BlockCost embedding() {
    const double weights = vocabulary_share() * model_.hidden;
    hold(weights + 1.0 * model_.learned_positions * model_.hidden, false, !frozen_);
    matrices_.streaming(2 * hidden_states(tokens_), 2 * hidden_states(tokens_));
    // The table's gradient is written out in full, then added to the running one.
    if (!frozen_)
      matrices_.weight_gradient.time +=
          streaming_time(gpu_, (2 * half_float + 2 * software_.gradient_size()) * weights);
    tensor_exchanges(0.5, false);
    return finish(false);
  }

  BlockCost loss() {
    const Linear head{1.0 * model_.hidden, vocabulary_share(), Linear::Split::outputs};
    // Tied weights are held twice only if the two ends are on different GPUs; describe_stages takes one off.
    hold(head.weights() + model_.hidden, false, !frozen_);
    matrices_.linear(head, tokens_, Precision::bf16, !frozen_);
    const double logits = tokens_ * head.outputs;
    matrices_.streaming(Bytes(8) * logits, Bytes(6) * logits);
    cost_.saved += Bytes(4) * logits + 2 * hidden_states(own_tokens_);
    tensor_exchanges(0.5, false);
    return finish(false);
  }

  BlockCost layer(bool has_experts, bool windowed) {
    hold(layer_vectors(model_), false, !frozen_);
    for (int half = 0; half < 2; ++half) norm_and_residual();
    attention(windowed);
    if (has_experts) {
      experts();
    } else {
      mlp(model_.ffn);
    }
    if (layout_.sharding == Sharding::zero3) {
      // Gathered weights are copied out of the collective's buffer, and gradients into it.
      const Bytes copy = 2 * half_float * cost_.held.total();
      matrices_.forward.time += streaming_time(gpu_, copy);
      matrices_.input_gradient.time += streaming_time(gpu_, copy);
    }
    tensor_exchanges(has_experts && model_.moe->shared_ffn == 0 ? 1 : 2, software_.tensor_overlap);
    context_exchanges();
    if (has_experts) expert_exchanges();
    return finish(true);
  }

 private:
  Bytes hidden_states(double tokens) const { return half_float * tokens * model_.hidden; }
  double vocabulary_share() const {
    return round_up(1.0 * model_.vocab / layout_.tensor, vocabulary_multiple);
  }
  bool selective() const { return job_.training.recompute == Recompute::selective; }
  bool unfused() const { return software_.attention_kernel == AttentionKernel::unfused; }
  /// With fused attention there are no scores to drop, so selective recomputation drops what is cheap to
  /// redo.
  bool redoes_cheap_kernels() const { return selective() && !unfused(); }
  Bytes gemm_input() const { return frozen_ ? Bytes() : element_size(job_.training.precision); }
  Bytes cheap_gemm_input() const { return redoes_cheap_kernels() ? Bytes() : gemm_input(); }

  void hold(double weights, bool of_experts, bool trained) {
    (of_experts ? cost_.held.expert : cost_.held.dense) += weights;
    if (trained) (of_experts ? cost_.trained.expert : cost_.trained.dense) += weights;
  }

  void dense_linear(KernelTally& tally, const Linear& whole) {
    const Linear linear = whole.divided(layout_.tensor);
    hold(linear.weights(), false, !frozen_);
    tally.linear(linear, linear.split == Linear::Split::none ? own_tokens_ : tokens_, job_.training.precision,
                 !frozen_);
  }

  void norm_and_residual() {
    const Bytes states = hidden_states(own_tokens_);
    cheap_.streaming(2 * states, Bytes());
    matrices_.streaming(3 * states, 6 * states);
    cost_.saved += states + cheap_gemm_input() * own_tokens_ * model_.hidden;
    // Stacks of that age also keep a dropout mask.
    if (unfused()) cost_.saved += states / 2;
  }

  void lora_adapter(const Linear& whole) {
    const Linear linear = whole.divided(layout_.tensor);
    const double rank = job_.training.lora_rank;
    hold(rank * (linear.inputs + linear.outputs), false, true);
    matrices_.linear({linear.inputs, rank}, tokens_, Precision::bf16, true);
    matrices_.linear({rank, linear.outputs}, tokens_, Precision::bf16, true);
    // Dropout on the adapter's input, then scaling its output and adding that to the base's.
    matrices_.streaming(half_float * tokens_ * (2.5 * linear.inputs + 5 * linear.outputs),
                        half_float * tokens_ * (5.5 * linear.inputs + 2 * linear.outputs));
  }

  double heads_here() const { return 1.0 * model_.heads / layout_.tensor; }
  double kv_heads_here() const {
    return model_.latent_attention ? heads_here() : std::max(1.0, 1.0 * model_.kv_heads / layout_.tensor);
  }
  Bytes queries() const { return half_float * tokens_ * heads_here() * model_.key_dim(); }
  Bytes keys_and_values() const {
    return half_float * tokens_ * kv_heads_here() * (model_.key_dim() + model_.value_dim());
  }
  Bytes attention_output() const { return half_float * tokens_ * heads_here() * model_.value_dim(); }

  void attention(bool windowed) {
    const bool latent = model_.latent_attention.has_value();
    for (const Linear& linear : attention_linears(model_, layout_.tensor)) {
      dense_linear(latent && linear.split == Linear::Split::outputs ? cheap_ : matrices_, linear);
      if (frozen_) lora_adapter(linear);
      if (linear.split == Linear::Split::none) cost_.saved += 2 * half_float * own_tokens_ * linear.outputs;
    }
    const Bytes rotated = 2 * (queries() + keys_and_values() / 2) * (model_.qk_norm ? 2 : 1);
    matrices_.streaming(rotated, rotated);
    // Latent attention cuts each head into its rotary and plain parts, and joins them again.
    if (latent) matrices_.streaming(4 * (queries() + keys_and_values()), 4 * (queries() + keys_and_values()));

    const int length = job_.training.sequence_length;
    const bool by_heads = layout_.context_method == ContextMethod::all_to_all;
    const Attention shape{
        .heads = job_.training.micro_batch * heads_here() / (by_heads ? layout_.context : 1),
        .queries = 1.0 * length / (by_heads ? 1 : layout_.context),
        .mean_keys = mean_keys(model_, length, windowed),
        .most_keys =
            1.0 * (windowed && !unfused() ? std::min(length, model_.sliding_window->tokens) : length),
        .key_dim = 1.0 * model_.key_dim(),
        .value_dim = 1.0 * model_.value_dim()};
    core_.attention(shape, layout_.context_method == ContextMethod::ring ? layout_.context : 1);

    cost_.saved += attention_output();
    if (!latent || !redoes_cheap_kernels()) cost_.saved += queries() + keys_and_values();
    // The scores before and after dropout, and the mask.
    if (unfused())
      (selective() ? cost_.scratch : cost_.saved) += Bytes(5) * shape.heads * shape.queries * shape.most_keys;
    if (layout_.context_method == ContextMethod::all_gather)
      cost_.scratch += 2 * keys_and_values() * (layout_.context - 1);
  }

  /// The activation function on `elements` outputs.
  void activation(double elements) {
    const double inputs = model_.gated_mlp ? 2 : 1;
    cheap_.streaming(half_float * elements * (inputs + 1), half_float * elements * (2 * inputs + 1));
    // Fine-tuning recipes keep even this input in FP8, to fit a whole model on few GPUs.
    const Bytes input = frozen_ ? element_size(job_.training.precision) : half_float;
    cost_.saved += (input * inputs + cheap_gemm_input()) * elements;
  }

  void mlp(int ffn) {
    for (const Linear& linear : mlp_linears(model_, ffn)) dense_linear(matrices_, linear);
    activation(tokens_ * ffn / layout_.tensor);
  }

  /// The busiest GPU's load over the mean. It evens out among the experts that share a GPU.
  double gpu_imbalance() const {
    const double experts_here = 1.0 * model_.moe->experts / layout_.expert;
    return std::min(1.0 * layout_.expert, 1 + (job_.training.expert_imbalance - 1) / std::sqrt(experts_here));
  }
  /// Token-expert pairs that the busiest GPU receives, before expert tensor parallelism gathers them.
  double assignments() const { return tokens_ / layout_.tensor * model_.moe->top_k * gpu_imbalance(); }

  void experts() {
    const MixtureOfExperts& moe = *model_.moe;
    const Linear router{1.0 * model_.hidden, 1.0 * moe.experts};
    hold(router.weights(), false, !frozen_);
    matrices_.linear(router, tokens_ / layout_.tensor, Precision::bf16, !frozen_);
    if (moe.shared_ffn > 0) mlp(moe.shared_ffn);

    const double local_experts = 1.0 * moe.experts / layout_.expert;
    const double rows = assignments() * layout_.expert_tensor;
    for (const Linear& whole : mlp_linears(model_, moe.ffn)) {
      const Linear linear = whole.divided(layout_.expert_tensor);
      hold(linear.weights() * local_experts, true, !frozen_);
      matrices_.linear(linear, rows / local_experts, job_.training.precision, !frozen_, local_experts);
    }
    activation(rows * moe.ffn / layout_.expert_tensor);
    cost_.saved += gemm_input() * rows * model_.hidden;
    // Tokens are sorted on the way in and again on the way out. FP8 also pads each expert's rows, and unpads
    // them.
    const double copies = job_.training.precision == Precision::fp8 ? 4 : 2;
    const Seconds sorting =
        streaming_time(gpu_, 2 * copies * hidden_states(assignments()) * software_.routing_passes);
    const double launches = routing_launches + launches_per_expert * local_experts;
    matrices_.forward =
        matrices_.forward + KernelTally::Work{sorting + software_.routing_overhead, Seconds(), launches};
    matrices_.input_gradient = matrices_.input_gradient + KernelTally::Work{sorting, Seconds(), launches};
  }

  /// The same collectives in both passes, each with its own compute to hide behind.
  void exchange(Exchange forward, Seconds backward_window) {
    if (spacing_of(layout_, forward.role).size == 1) return;
    forward_exchanges_.push_back(forward);
    forward.window = backward_window;
    backward_exchanges_.push_back(forward);
  }

  /// Each column-then-row pair of matrices gathers its input and scatters its output, or all-reduces it.
  void tensor_exchanges(double pairs, bool overlapped) {
    const int count = static_cast<int>(std::ceil(pairs));
    const double hideable = overlapped ? software_.overlap_share : 0;
    const Seconds forward = matrices_.forward.in_gemms;
    const Seconds backward = matrices_.input_gradient.in_gemms + matrices_.weight_gradient.in_gemms;
    const Bytes states = hidden_states(tokens_);
    if (!software_.sequence_parallel)
      return exchange({Role::tensor, {Op::all_reduce, states * (pairs / count)}, count, hideable, forward},
                      backward);
    if (pairs >= 1) {
      const Bytes gathered = element_size(job_.training.precision) * tokens_ * model_.hidden;
      exchange({Role::tensor, {Op::all_gather, gathered}, count, hideable, forward / 2}, backward / 2);
    }
    exchange({Role::tensor, {Op::reduce_scatter, states}, count, hideable, forward / 2}, backward / 2);
  }

  void context_exchanges() {
    const int ranks = layout_.context;
    if (ranks == 1) return;
    if (layout_.context_method == ContextMethod::ring) {
      const double later_pieces = (ranks - 1.0) / ranks;
      forward_exchanges_.push_back({Role::context,
                                    {Op::sendrecv, keys_and_values()},
                                    ranks - 1,
                                    1,
                                    core_.forward.time * later_pieces});
      // The gradients travel with the keys and values.
      backward_exchanges_.push_back({Role::context,
                                     {Op::sendrecv, 2 * keys_and_values()},
                                     ranks - 1,
                                     1,
                                     core_.input_gradient.time * later_pieces});
    } else if (layout_.context_method == ContextMethod::all_gather) {
      exchange({Role::context, {Op::all_gather, keys_and_values() * ranks}}, Seconds());
      backward_exchanges_.push_back({Role::context, {Op::reduce_scatter, keys_and_values() * ranks}});
    } else {
      constexpr int tensors = 4;
      exchange({Role::context,
                {Op::alltoall, (queries() + keys_and_values() + attention_output()) / tensors},
                tensors},
               Seconds());
    }
  }

  /// How many copies of a token leave for each expert that it chose, when experts in one place share a copy.
  double dispatch_share() const {
    if (!software_.merged_dispatch) return 1;
    const int ranks_per_domain = std::max(1, gpus_per_domain_ / layout_.expert_tensor);
    const double places =
        layout_.expert > ranks_per_domain ? 1.0 * layout_.expert / ranks_per_domain : layout_.expert;
    return places * (1 - std::pow(1 - 1 / places, model_.moe->top_k)) / model_.moe->top_k;
  }

  void expert_exchanges() {
    const bool overlapped = software_.expert_overlap || layout_.schedule->overlaps_experts;
    const double hideable = overlapped ? software_.overlap_share : 0;
    // One micro-batch's forward pass runs beside another's backward pass, so the two share their compute.
    const Seconds window = (forward_work().time + input_work().time + weight_work().time) / 2;
    exchange(
        {Role::expert, {Op::alltoall, hidden_states(assignments()) * dispatch_share()}, 2, hideable, window},
        window);
    for (const Op op : {Op::all_gather, Op::reduce_scatter}) {
      exchange({Role::expert_tensor, {op, hidden_states(assignments()) * layout_.expert_tensor}}, Seconds());
    }
  }

  KernelTally::Work forward_work() const { return matrices_.forward + core_.forward + cheap_.forward; }
  KernelTally::Work input_work() const {
    return matrices_.input_gradient + core_.input_gradient + cheap_.input_gradient;
  }
  KernelTally::Work weight_work() const { return matrices_.weight_gradient + cheap_.weight_gradient; }

  /// The GPU cannot run ahead of the host that launches its kernels.
  Seconds duration(const KernelTally::Work& work) const {
    double launches = work.launches;
    for (const Exchange& each : forward_exchanges_) launches += launches_per_collective * each.count;
    return software_.cuda_graphs ? work.time : smooth_max(work.time, software_.launch_overhead * launches);
  }

  BlockCost finish(bool recomputable) {
    Seconds recompute;
    if (recomputable && selective()) recompute = (unfused() ? core_ : cheap_).forward.time;
    if (recomputable && job_.training.recompute == Recompute::full) {
      recompute = duration(forward_work());
      backward_exchanges_.insert(backward_exchanges_.end(), forward_exchanges_.begin(),
                                 forward_exchanges_.end());
      cost_.scratch += std::exchange(cost_.saved, hidden_states(own_tokens_));
    }
    const Seconds backward = duration(input_work() + weight_work());
    const Seconds weight = weight_work().time;
    cost_.passes[Pass::forward] = {duration(forward_work()), Seconds(), forward_exchanges_};
    cost_.passes[Pass::backward] = {backward, recompute, backward_exchanges_};
    cost_.passes[Pass::input_gradient] = {backward - weight, recompute, backward_exchanges_};
    cost_.passes[Pass::weight_gradient].compute = weight;
    return cost_;
  }

  const Job& job_;
  const Model& model_;
  const Layout& layout_;
  const Software& software_;
  const Gpu& gpu_;
  int gpus_per_domain_;
  double tokens_;      ///< That a GPU's matrices see.
  double own_tokens_;  ///< That its norms see.
  bool frozen_;
  KernelTally matrices_;
  KernelTally core_;   ///< Scores, softmax and their product with the values.
  KernelTally cheap_;  ///< Norms, activation functions and latent up-projections.
  std::vector<Exchange> forward_exchanges_;
  std::vector<Exchange> backward_exchanges_;
  BlockCost cost_;
};

/// A measured workload is cut into equal slices, so that gradients can be reduced as they become ready.
BlockCost measured_slice(const Job& job) {
  const MeasuredWorkload& workload = *job.model.measured;
  const Seconds third =
      (workload.time_per_batch + workload.time_per_sample * job.training.micro_batch) / job.model.layers / 3;
  BlockCost cost;
  for (const Pass pass : all_of<Pass>())
    cost.passes[pass].compute = pass == Pass::backward ? 2 * third : third;
  cost.held.dense = cost.trained.dense = workload.parameters / job.model.layers;
  return cost;
}

}  // namespace

BlockCosts cost_blocks(const Job& job, const Gpu& gpu, int gpus_per_domain) {
  BlockCosts costs;
  if (job.model.measured) {
    costs[BlockKind::dense] = measured_slice(job);
    return costs;
  }
  const auto builder = [&] { return BlockBuilder(job, gpu, gpus_per_domain); };
  costs[BlockKind::embedding] = builder().embedding();
  costs[BlockKind::loss] = builder().loss();
  for (int layer = 0; layer < job.model.layers; ++layer) {
    BlockCost& cost = costs[kind_of_layer(job.model, layer)];
    if (cost.held.total() == 0)
      cost = builder().layer(job.model.has_experts_at(layer), job.model.has_window_at(layer));
  }
  return costs;
}

std::vector<std::vector<BlockKind>> cut_into_chunks(const Model& model, int chunks) {
  std::vector<std::vector<BlockKind>> blocks(chunks);
  if (!model.measured) blocks.front().push_back(BlockKind::embedding);
  const std::vector<int> counts = split_layers(model.layers, chunks);
  for (int chunk = 0, layer = 0; chunk < chunks; ++chunk) {
    for (const int end = layer + counts[chunk]; layer < end; ++layer)
      blocks[chunk].push_back(kind_of_layer(model, layer));
  }
  if (!model.measured) blocks.back().push_back(BlockKind::loss);
  return blocks;
}

Bytes boundary_activations(const Job& job) {
  return half_float * job.training.micro_batch * job.training.sequence_length * job.model.hidden /
         (job.layout.context * job.layout.tensor);
}

}  // namespace trainsim
