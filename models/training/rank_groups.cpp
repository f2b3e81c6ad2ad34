#include "models/training/rank_groups.hpp"

namespace trainsim {
namespace {

/// A stage's ranks, counted with the given axes from the innermost out.
std::vector<int> ranks_along(const Layout& layout, const std::vector<Axis>& axes, int stage) {
  std::vector<int> ranks{stage * layout.stride(Axis::pipeline)};
  ranks.reserve(layout.stage_gpus());
  for (const Axis axis : axes) {
    const std::size_t inner = ranks.size();
    const int stride = layout.stride(axis);
    for (int position = 1; position < layout.degree(axis); ++position) {
      for (std::size_t index = 0; index < inner; ++index) ranks.push_back(ranks[index] + position * stride);
    }
  }
  return ranks;
}

std::vector<Axis> axes_in_rank_order(const Layout& layout) {
  std::vector<Axis> axes(layout.order.begin(), layout.order.end());
  std::erase(axes, Axis::pipeline);
  return axes;
}

bool counts_in_rank_order(Role role) {
  return role == Role::expert || role == Role::expert_tensor || role == Role::expert_shard ||
         role == Role::expert_replica;
}

/// With dense roles counted tensor first, then context, then data.
Spacing spacing_in_stage(const Layout& layout, Role role) {
  const int expert_block = layout.expert * layout.expert_tensor;
  switch (role) {
    case Role::tensor: return {layout.tensor, 1};
    case Role::context: return {layout.context, layout.tensor};
    case Role::shard: return {layout.shards(false), layout.tensor};
    case Role::replica:
      return {layout.copies(false) / layout.shards(false), layout.tensor * layout.shards(false)};
    case Role::expert_tensor: return {layout.expert_tensor, 1};
    case Role::expert: return {layout.expert, layout.expert_tensor};
    case Role::expert_shard: return {layout.shards(true), expert_block};
    case Role::expert_replica:
      return {layout.copies(true) / layout.shards(true), expert_block * layout.shards(true)};
    default: return {2, 1};
  }
}

}  // namespace

Spacing spacing_of(const Layout& layout, Role role) {
  Spacing spacing = spacing_in_stage(layout, role);
  const int copy_stride = layout.stride(layout.context > 1 ? Axis::context : Axis::data);
  if (role == Role::tensor) spacing.stride = layout.stride(Axis::tensor);
  if (role == Role::context || role == Role::shard) spacing.stride = copy_stride;
  if (role == Role::replica) spacing.stride = copy_stride * layout.shards(false);
  if (role == Role::pipeline) spacing = {layout.pipeline, layout.stride(Axis::pipeline)};
  return spacing;
}

std::vector<RankGroup> stage_groups(const Layout& layout, Role role, int stage) {
  const std::vector<int> ranks =
      ranks_along(layout,
                  counts_in_rank_order(role) ? axes_in_rank_order(layout)
                                             : std::vector{Axis::tensor, Axis::context, Axis::data},
                  stage);
  const Spacing spacing = spacing_in_stage(layout, role);
  std::vector<RankGroup> groups(ranks.size() / spacing.size);
  for (int index = 0; index < std::ssize(ranks); ++index) {
    groups[index / (spacing.size * spacing.stride) * spacing.stride + index % spacing.stride].push_back(
        ranks[index]);
  }
  return groups;
}

std::vector<RankGroup> stage_pairs(const Layout& layout, int from, int to) {
  const int distance = (to - from) * layout.stride(Axis::pipeline);
  std::vector<RankGroup> pairs;
  for (const int rank : ranks_along(layout, axes_in_rank_order(layout), from))
    pairs.push_back({rank, rank + distance});
  return pairs;
}

}  // namespace trainsim
