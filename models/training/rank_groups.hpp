#pragma once

#include <vector>

#include "models/training/execution.hpp"

namespace trainsim {

/// The kinds of communicator in a job.
enum class Role {
  tensor,
  context,
  expert,
  expert_tensor,
  shard,
  replica,
  expert_shard,
  expert_replica,
  embedding,
  pipeline,
  samples,
  weights
};
template <>
inline constexpr auto names_of<Role> = spelled("tensor", "context", "expert", "expert_tensor", "data",
                                               "data_replica", "expert_data", "expert_data_replica",
                                               "embedding", "pipeline", "samples", "weights");

/// A group is `size` ranks of a stage, `stride` apart in the order that the role counts them.
struct Spacing {
  int size = 1;
  int stride = 1;
};

/// For the roles that stay inside one stage. The stride is in the job's rank order, ignoring the pipeline's
/// place in it for experts.
Spacing spacing_of(const Layout& layout, Role role);

using RankGroup = std::vector<int>;

std::vector<RankGroup> stage_groups(const Layout& layout, Role role, int stage);
/// Each rank of one stage with its peer in another.
std::vector<RankGroup> stage_pairs(const Layout& layout, int from, int to);

inline int stage_of_rank(const Layout& layout, int rank) {
  return rank / layout.stride(Axis::pipeline) % layout.pipeline;
}

}  // namespace trainsim
