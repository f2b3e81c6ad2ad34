#include "models/training/lowering/block_writer.hpp"

namespace trainsim {
namespace {

// Softmax, top-k, counts and the balancing loss.
constexpr double choosing_kernels = 20;
constexpr double permute_kernels = 2;
// Gathering by index, weighting, zeroing and scattering each pass over the rows.
constexpr double unfused_permute_sorts = 1.5;
constexpr double unfused_permute_kernels = 6;

struct DispatchStyle {
  double sorts;  ///< Of the rows, each way.
  double kernels;
  double inside_domain;  ///< Its bandwidth there, over NCCL's.
  double Software::*between_domains;
};

// NCCL's all-to-all needs the tokens sorted by GPU before it and by expert after it. DeepEP needs only the
// second, and HybridEP does that as it sends. The kernels bring Qwen3-30B near the 151 a layer of NVIDIA's
// profile.
constexpr PerEnum<Dispatcher, DispatchStyle> dispatch_styles{
    {{{2, 16, 1, &Software::all_to_all_efficiency},
      {1, 16, 1, &Software::deepep_efficiency},
      {0.5, 12, 1.15, &Software::hybridep_efficiency}}}};

}  // namespace

/// Token-expert pairs on the busiest GPU. Learned routing favours other GPUs in each layer, so it costs time
/// but evens out in memory.
double BlockWriter::expert_rows(bool at_the_peak) const {
  double load = 1;
  if (training_.expert_routing != ExpertRouting::padded)
    load += (training_.expert_imbalance - 1) / std::sqrt(local_experts());
  if (training_.expert_routing == ExpertRouting::learned && at_the_peak)
    load += (software_.routing_imbalance - 1) * (1 - 1.0 / layout_.expert);
  return tokens_ / layout_.tensor * model_.moe->top_k * std::min(1.0 * layout_.expert, load) *
         layout_.expert_tensor;
}

/// How many copies of a token leave for each expert that it chose, when experts in one place share a copy.
double BlockWriter::dispatch_share() const {
  if (software_.dispatcher == Dispatcher::all_to_all) return 1;
  const int ranks_per_domain = std::max(1, gpus_per_domain_ / layout_.expert_tensor);
  const double places =
      layout_.expert > ranks_per_domain ? 1.0 * layout_.expert / ranks_per_domain : layout_.expert;
  const auto reached = [](double among, double draws) {
    return among * (1 - std::pow(1 - 1 / among, draws));
  };
  // A token keeps to a few groups of experts. A group lies in several places, or shares one with others.
  const MixtureOfExperts& moe = *model_.moe;
  const double left_out = std::pow(1 - 1.0 * moe.top_groups / moe.groups, std::max(1.0, moe.groups / places));
  return reached(std::max(1.0, places * (1 - left_out)), moe.top_k) / moe.top_k;
}

Lowered BlockWriter::lower(const Route& route, const Operation& /*operation*/) {
  const bool travels = layout_.expert > 1;
  const DispatchStyle& style = dispatch_styles[software_.dispatcher];
  const bool is_padded = training_.expert_routing == ExpertRouting::padded;
  const bool is_fused = software_.expert_gemm == ExpertGemm::fused;
  const bool permutes_slowly = !software_.fused_permute && !software_.compiled &&
                               (!travels || software_.dispatcher != Dispatcher::hybridep);
  const Bytes rows = half_float * route.width * expert_rows(true);
  const Bytes own_rows = rows / layout_.expert_tensor;

  // A quantized GEMM needs each expert's rows padded to a multiple of its block.
  const double pads = is_quantized(training_.precision) && !is_padded && !is_fused ? 1 : 0;
  const double sorts = (!travels ? 1 : std::min(style.sorts, local_experts())) +
                       (permutes_slowly ? unfused_permute_sorts : 0) + pads;
  const double kernels = (travels ? style.kernels : permute_kernels) +
                         (permutes_slowly ? unfused_permute_kernels : 0) + 2 * pads;
  const Script sort{{Launch{
      gpu_.kernel_latency * kernels + streaming_time(gpu_, 2 * own_rows * sorts * software_.routing_passes),
      kernels}}};
  const Efficiency efficiency{style.inside_domain, software_.*style.between_domains};
  const auto travel = [&](Bytes size) {
    return exchange({Role::expert, {Op::alltoall, size * dispatch_share()}, 1, efficiency});
  };
  // Rows with scales of their own can be quantized before they leave. Sums of experts come back in BF16.
  const bool leaves_narrow =
      software_.dispatcher != Dispatcher::all_to_all && software_.scales_blocks(training_.precision);

  Script out = travel(own_rows * (leaves_narrow ? element_size(Precision::fp8) / half_float : 1));
  out.add(exchange({Role::expert_tensor, {Op::all_gather, rows}}));
  Script back = sort;
  back.add(exchange({Role::expert_tensor, {Op::reduce_scatter, rows}}));
  back.add(travel(own_rows));

  Lowered lowered;
  const Bytes kept = Bytes(route.width * expert_rows(false));
  if (route.returns) {
    out.add(sort);
    return {back, out, kept * (permutes_slowly || !software_.fused_kernels ? half_float.value() : 0), Bytes(),
            Bytes()};
  }
  // The choice of experts has fixed shapes, so the router's graph holds it.
  const Launch choose{gpu_.kernel_latency * choosing_kernels,
                      software_.cuda_graphs[Region::router] ? 0 : choosing_kernels};
  lowered.forward.add(choose);
  // Buffers and GEMMs are sized on the host, unless the counts are fixed or the kernels read them on the GPU.
  if (!is_padded && !is_fused && software_.routing_overhead > Seconds()) lowered.forward.add(HostWait{});
  if (!is_fused) lowered.forward.add(Launch{.count = 0, .extra_host = software_.routing_overhead});
  lowered.forward.add(out);
  lowered.forward.add(sort);
  lowered.backward = back;
  lowered.backward.add(choose);
  lowered.needs = kept * kept_input().value();
  return lowered;
}

}  // namespace trainsim
