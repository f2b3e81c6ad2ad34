#include "models/workload/generation/engine_cost.hpp"

#include <bit>
#include <map>

#include "models/training/lowering/block_writer.hpp"
#include "models/training/memory.hpp"

namespace trainsim {
namespace {

/// NeMo RL's defaults. An engine that shares its GPUs leaves room for what the trainer cannot put away.
constexpr double shared_memory = 0.6;
constexpr double own_memory = 0.8;
/// vLLM's default for the tokens of one pass.
constexpr double prefill_chunk = 8192;
/// The logits are widened to FP32, scaled, normalised and sampled from. An assumption.
constexpr Bytes traffic_per_logit{16};

Precision precision_of(const Job& job) {
  return job.reinforcement()->engine_precision.value_or(job.training.precision);
}

/// Calls `visit` with each operation of the decoder's layers, and with how many layers have it.
template <class Visit>
void for_each_operation(const Model& model, int tensor, Visit visit) {
  std::map<Layer, std::pair<int, int>> kinds;
  for (int index = 0; index < model.layers; ++index)
    ++kinds.try_emplace(model.layer_at(index), index, 0).first->second.second;
  for (const auto& [layer, kind] : kinds) {
    for (const Operation& operation : layer_operations(model, kind.first, tensor))
      visit(operation, kind.second);
  }
}

/// On one GPU, for one token. Every rank keeps all of a latent. A quantized engine keeps them in FP8.
Bytes keys_and_values(const Job& job, const Attend& attend, int tensor) {
  const Bytes element = element_size(is_quantized(precision_of(job)) ? Precision::fp8 : Precision::bf16);
  if (const auto& latent = job.model().latent_attention)
    return element * (latent->kv_rank + latent->rope_dim);
  return element * attend.kv_heads * (attend.head_dim + attend.value_dim) / tensor;
}

/// One pass of an engine over some tokens, apart from its attention.
class EnginePass {
 public:
  EnginePass(const Job& job, const Interconnect& interconnect, int together, double tokens)
      : job_(job), interconnect_(interconnect), together_(together), tokens_(tokens) {}

  Seconds layers() const {
    Seconds time;
    for_each_operation(job_.model(), layout_.tensor, [&](const Operation& operation, int count) {
      time += std::visit([&](const auto& work) { return time_of(work, operation.region); }, operation.work) *
              count;
    });
    return time;
  }
  Seconds sampling() const {
    const Model& model = job_.model();
    return product({rows_, 1.0 * model.vocab / layout_.tensor, 1.0 * model.hidden}) +
           collective(Op::all_gather, layout_.tensor, half_float * rows_ * model.vocab) +
           streaming(traffic_per_logit * rows_ * model.vocab);
  }

 private:
  Seconds kernel(Seconds time) const { return time + software_.decode_kernel_overhead; }
  Seconds streaming(Bytes traffic) const {
    return kernel(gpu_.kernel_latency + streaming_time(gpu_, traffic));
  }
  Seconds product(const Gemm& gemm) const {
    return kernel(gemm_time(gpu_, gemm, sustained_pace(gpu_, gemm.precision)) / software_.decode_efficiency);
  }

  /// Inside an NVLink domain, engines have kernels of their own that start sooner than NCCL's.
  Seconds collective(Op op, int ranks, Bytes size) const {
    if (ranks == 1) return {};
    const int per_domain = std::min(ranks, together_);
    const GroupShape shape{ranks, ceil_div(ranks, per_domain), per_domain, std::min(per_domain, most_rails)};
    const Tuning tuning = *tune_collective({op, size}, shape, interconnect_);
    const Seconds saved =
        shape.crosses_network() ? Seconds() : tuning.startup * (1 - software_.decode_collective_share);
    return tuning.ideal_time(software_.collective_efficiency) - saved;
  }

  /// Only the experts that get a token are read, and the GPU with the most of them sets the pace.
  Seconds expert_product(const Linear& whole) const {
    const MixtureOfExperts& moe = *job_.model().moe;
    const Linear linear = whole.divided(layout_.size() / layout_.expert);
    const double held = 1.0 * moe.experts / layout_.expert;
    const double odds = 1 - std::pow(1 - 1.0 * moe.top_k / moe.experts, tokens_);
    const double read = std::clamp(
        held * odds + std::sqrt(2 * std::log(layout_.expert) * held * odds * (1 - odds)), 1.0, held);
    const double rows = std::max(1.0, tokens_ * moe.top_k / layout_.expert / read);
    return product({rows, round_up(linear.outputs, 8), linear.inputs, read, precision_of(job_)}) /
           software_.decode_expert_efficiency;
  }

  Seconds time_of(const Linear& whole, Region region) const {
    if (region == Region::experts) return expert_product(whole);
    const Linear linear = whole.divided(layout_.tensor);
    const Precision precision = linear.is_sensitive ? Precision::bf16 : precision_of(job_);
    Seconds time = product({rows_, linear.outputs, linear.inputs, 1, precision});
    if (is_quantized(precision)) time += streaming(Bytes(3) * rows_ * linear.inputs);
    // A shared expert's output is summed with the routed ones'.
    if (linear.split == Linear::Split::inputs && region != Region::router)
      time += collective(Op::all_reduce, layout_.tensor, half_float * rows_ * linear.outputs);
    return time;
  }
  Seconds time_of(const Pointwise& pointwise, Region region) const {
    const double rows = region == Region::experts ? tokens_ * job_.model().moe->top_k / layout_.size()
                                                  : rows_ / (pointwise.is_split ? layout_.tensor : 1);
    return streaming(half_float * pointwise.forward * pointwise.width * rows);
  }
  Seconds time_of(const Route& route, Region /*region*/) const {
    const Bytes routed = half_float * route.width * tokens_ * job_.model().moe->top_k / layout_.size();
    Seconds time = streaming(2 * routed);
    if (layout_.size() > layout_.tensor) time += collective(Op::alltoall, layout_.size(), routed);
    if (route.returns) time += collective(Op::all_reduce, layout_.tensor, half_float * rows_ * route.width);
    return time;
  }
  /// A kernel stores the new keys or the new state, and another reads them.
  template <class Mixing>
  Seconds time_of(const Mixing& /*mixing*/, Region /*region*/) const {
    return 2 * streaming(Bytes());
  }

  const Job& job_;
  const Interconnect& interconnect_;
  int together_;
  double tokens_;
  const EngineLayout& layout_ = job_.layout.engines;
  const Software& software_ = job_.training.software;
  const Gpu& gpu_ = *interconnect_.gpu;
  double rows_ = std::ceil(tokens_ * layout_.tensor / layout_.size());  ///< Of one replica of attention.
};

}  // namespace

Bytes EngineMemory::room() const { return budget - weights - context_memory; }

EngineMemory engine_memory(const Job& job, const EngineLayout& layout, const Gpu& gpu) {
  const Reinforcement& work = *job.reinforcement();
  const Model& model = work.model;
  const double tables = (model.tied_embeddings ? 1.0 : 2.0) * model.vocab * model.hidden;
  const double unquantized =
      tables + model.other_weights * model.layers + weights_of(work.encoder(job.training));
  EngineMemory memory{
      gpu.memory * work.engine_memory.value_or(layout.are_apart() ? own_memory : shared_memory),
      half_float * unquantized / layout.tensor};
  for_each_operation(model, layout.tensor, [&](const Operation& operation, int layers) {
    if (const auto* linear = std::get_if<Linear>(&operation.work)) {
      const double held = operation.region == Region::experts
                              ? linear->weights() * model.moe->experts / layout.size()
                              : linear->divided(layout.tensor).weights();
      memory.weights +=
          element_size(linear->is_sensitive ? Precision::bf16 : precision_of(job)) * held * layers;
    } else if (const auto* scan = std::get_if<Scan>(&operation.work)) {
      const Bytes state = Bytes(4) * scan->state * scan->chunk * layers / layout.tensor;
      memory.per_response += state;
      memory.for_the_longest += state;
    } else if (const auto* attend = std::get_if<Attend>(&operation.work)) {
      const Bytes each = keys_and_values(job, *attend, layout.tensor) * layers;
      const bool is_cut = attend->window > 0 && attend->window < work.longest_sequence();
      memory.for_the_longest += each * (is_cut ? attend->window : work.longest_sequence());
      if (is_cut) {
        memory.per_response += each * attend->mean_keys(job.training.attended_length());
      } else {
        memory.per_token += each;
      }
    }
  });
  return memory;
}

EngineCost::EngineCost(const Job& job, const Interconnect& interconnect, int together)
    : memory(engine_memory(job, job.layout.engines, *interconnect.gpu)),
      replicas(job.layout.engines.size() / job.layout.engines.tensor) {
  const Gpu& gpu = *interconnect.gpu;
  const Software& software = job.training.software;
  const Model& model = job.model();
  const int tensor = job.layout.engines.tensor;
  for (int responses = 1; responses <= 2 * most_running_responses * replicas; responses *= 2) {
    const EnginePass pass(job, interconnect, together, responses);
    passes_.push_back(pass.layers() + pass.sampling());
  }
  const double chunk = prefill_chunk * replicas;
  const FlopRate attending = gpu.bf16_flops * gpu.attention_efficiency * power_pace(gpu);
  per_prefilled_ = EnginePass(job, interconnect, together, chunk).layers() / chunk;
  const TokenFlops images = flops_of(job.reinforcement()->encoder(job.training));
  per_prefilled_ += (images.matrices + images.full_attention) / 3 * job.training.sequence_length /
                    job.reinforcement()->prompt_tokens / attending / job.layout.engines.size();
  Flops per_key;
  for_each_operation(model, tensor, [&](const Operation& operation, int layers) {
    const auto* attend = std::get_if<Attend>(&operation.work);
    if (attend == nullptr || attend->window > 0) return;
    const double heads = 1.0 * attend->heads * layers / tensor;
    const double dims = attend->head_dim + attend->value_dim;
    per_prefilled_key_ += Flops(2 * heads * dims) / attending / replicas;
    // In decoding, each head works on the whole latent.
    const auto& latent = model.latent_attention;
    per_key += Flops(2 * heads * (latent ? 2.0 * latent->kv_rank + latent->rope_dim : dims));
  });
  per_key_ =
      smooth_max(streaming_time(gpu, memory.per_token), per_key / attending) / software.decode_efficiency;
  per_response_ = streaming_time(gpu, memory.per_response) / software.decode_efficiency;
  host_per_response_ = software.response_overhead;
  between_passes_ =
      software.decode_overhead +
      (job.layout.engines.size() > interconnect.node ? software.decode_node_overhead : Seconds());
}

Seconds EngineCost::decoding(int responses, double context) const {
  const auto below = std::bit_floor(static_cast<unsigned>(responses));
  const auto index = static_cast<std::size_t>(std::countr_zero(below));
  const Seconds pass = passes_[index] + (passes_[index + 1] - passes_[index]) * (1.0 * responses / below - 1);
  const int each = ceil_div(responses, replicas);
  const Seconds gpu = pass + per_response_ * each + per_key_ * context / std::min(replicas, responses);
  // The host prepares the next pass and hands on the last one's tokens, largely while the GPU works.
  return between_passes_ + Seconds(std::hypot(gpu.value(), host_per_response_.value() * each));
}

}  // namespace trainsim
