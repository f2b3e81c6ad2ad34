#include "models/training/layout_bounds.hpp"

#include <bit>

namespace trainsim {

LayoutBounds::BlockShape LayoutBounds::shape_of(const Job& job) {
  const Layout& layout = job.layout;
  const auto recompute =
      static_cast<int>(std::ranges::find(recomputes_, job.training.recompute) - recomputes_.begin());
  if (recompute == std::ssize(recomputes_)) recomputes_.push_back(job.training.recompute);
  return {layout.tensor, layout.context,
          layout.expert, job.training.micro_batch,
          recompute,     layout.sharding == Sharding::zero3 ? layout.data : 0};
}

const Blocks& LayoutBounds::blocks(const Job& job) {
  const auto [entry, is_new] = blocks_.try_emplace(shape_of(job));
  if (is_new) entry->second = job.blocks(*interconnect_.gpu, domain_);
  return entry->second;
}

LayoutBounds::StageWork LayoutBounds::least_work(const Job& job) {
  const Layout& layout = job.layout;
  TimedShape shape{shape_of(job), static_cast<int>(std::bit_floor(static_cast<unsigned>(layout.gpus()))),
                   std::min(domain_, layout.stride(Axis::tensor)),
                   std::min(domain_, layout.stride(Axis::context)), job.pairs_passes()};
  shape.blocks.gathered_over = 0;
  const auto [entry, is_new] = least_times_.try_emplace(shape);
  LeastTimes& least = entry->second;
  if (is_new) {
    Job ungathered = job;
    ungathered.layout.sharding = Sharding::zero1;
    const Blocks& all = blocks(ungathered);
    const std::vector<Seconds> times = least_block_times(ungathered, all, interconnect_, domain_, shape.gpus);
    for (const int kind : all.order) {
      least.whole_model += times[kind];
      if (all.kinds[kind].is_layer()) least.lightest_layer = std::min(least.lightest_layer, times[kind]);
    }
  }
  // A schedule that fills from both ends gives a stage half of each of two stages' work.
  const int layers =
      layout.schedule->fills_and_drains ? ceil_div(job.work().cuts().depth(), layout.pipeline) : 0;
  const Seconds mean = least.whole_model / layout.pipeline;
  // A stage also waits for a layer on each stage before it, apart from a first that has only the embedding.
  const double waits = layers > 0 ? std::max(0.0, (layout.pipeline - 1) / 2.0 - 1) : 0;
  return {mean * job.micro_batches(), std::max(mean * job.micro_batches() + least.lightest_layer * waits,
                                               least.lightest_layer * layers * job.micro_batches())};
}

Seconds LayoutBounds::rehearsed(const Job& job, std::span<const LoneCall> known) {
  // With more passes than this the pipeline's ends count for little, and the first bound is close already.
  constexpr double most_passes = 30'000;
  if (1.0 * job.micro_batches() * (job.work().cuts().depth() + job.pipeline_shape().chunks()) >= most_passes)
    return {};
  return rehearse_step(job, blocks(job), interconnect_, domain_, known);
}

}  // namespace trainsim
