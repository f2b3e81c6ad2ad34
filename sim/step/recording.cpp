#include "sim/step/recording.hpp"

#include <numeric>

#include "models/limits.hpp"
#include "sim/engine/worker.hpp"
#include "sim/step/step.hpp"

namespace trainsim {

template <class Archive>
static void serialize(Archive& archive, GraphNode& node) {
  std::vector<int> after(node.after.begin(), node.after.end());
  archive(node.kind, node.role, node.collective, node.efficiency, node.duration, node.others, node.tag,
          node.id, after);
  node.after.assign(after.begin(), after.end());
}

RecordedStep::RecordedStep(const Scenario& scenario)
    : layout_(scenario.job.layout), groups_(1), group_of_(ranks()) {
  if (!scenario.has_model)
    throw InputError(
        "{}: model: only a model has operations to export. Give one, such as \"model: llama3-70b\".",
        scenario.name);
  if (ranks() > limits::traced_ranks)
    throw InputError(
        "{}: {} ranks is past the limit of {} for traces. Lower parallelism.data, and the batch with it.",
        scenario.name, show_whole(ranks()), show_whole(limits::traced_ranks));
  stages_ = engine::in_worker([&] { return record_stages(scenario); });
  groups_.front().resize(ranks());
  std::iota(groups_.front().begin(), groups_.front().end(), 0);
  double nodes = 0;
  for (int stage = 0; stage < layout_.pipeline; ++stage) {
    nodes += 1.0 * std::ssize(stages_[stage]) * layout_.stage_gpus();
    for (const Role role : all_of<Role>()) {
      const auto is_its = [&](const GraphNode& node) {
        return node.kind > GraphNode::Kind::on_host && node.role == role && node.others != absent;
      };
      if (role == Role::pipeline || (role == Role::embedding && stage > 0) ||
          std::ranges::none_of(stages_[stage], is_its))
        continue;
      for (const RankGroup& group : role == Role::embedding ? stage_pairs(layout_, 0, layout_.pipeline - 1)
                                                            : stage_groups(layout_, role, stage)) {
        for (const int rank : group) group_of_[rank][role] = static_cast<int>(groups_.size());
        groups_.push_back(group);
      }
    }
  }
  if (nodes > limits::traced_nodes)
    throw InputError(
        "{}: the traces would have {} nodes, past the limit of {}. Lower training.global_batch, or the GPUs.",
        scenario.name, show_count(nodes), show_count(limits::traced_nodes));
}

std::vector<GraphNode> RecordedStep::nodes_of(int rank) const {
  const int stage = stage_of_rank(layout_, rank);
  std::vector<GraphNode> nodes = stages_[stage];
  for (GraphNode& node : nodes) {
    const int own = group_of_[rank][node.role];
    const RankGroup& group = groups_[own];
    if (node.kind == GraphNode::Kind::collective) {
      node.others = node.others == absent ? 0 : own;
    } else if (node.role == Role::pipeline) {
      node.others = rank + (node.others - stage) * layout_.stride(Axis::pipeline);
    } else if (node.kind > GraphNode::Kind::collective) {
      const auto place = std::ranges::find(group, rank) - group.begin();
      node.others =
          group[(place + (node.kind == GraphNode::Kind::send ? 1 : group.size() - 1)) % group.size()];
    }
  }
  return nodes;
}

}  // namespace trainsim
