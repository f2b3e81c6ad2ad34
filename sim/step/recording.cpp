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

RecordedStep record_step(const Deployment& deployment) {
  const Layout& layout = deployment.job.layout;
  if (!deployment.job.work().has_blocks())
    throw InputError(Location{deployment.name}.at("model"),
                     "only a model has operations to export. Give one, such as \"model: llama3-70b\".");
  if (layout.gpus() > limits::traced_ranks)
    throw InputError(
        "{}: {} ranks is past the limit of {} for traces. Lower parallelism.data, and the batch with it.",
        deployment.name, show_whole(layout.gpus()), show_whole(limits::traced_ranks));
  RecordedStep step{layout, engine::in_worker([&] { return record_stages(deployment); }),
                    std::vector<RankGroup>(1), std::vector<PerEnum<Role, int>>(layout.gpus())};
  step.groups.front().resize(layout.gpus());
  std::iota(step.groups.front().begin(), step.groups.front().end(), 0);
  step.numbers = step.groups.front();
  if (deployment.platform->fabric.site_count() > 1) {
    const std::vector<int> gpus = deployment.place();
    std::vector<int> in_order = gpus;
    std::ranges::sort(in_order);
    for (int& number : step.numbers)
      number = static_cast<int>(std::ranges::lower_bound(in_order, gpus[number]) - in_order.begin());
  }
  double nodes = 0;
  for (int stage = 0; stage < layout.pipeline; ++stage) {
    nodes += 1.0 * std::ssize(step.stages[stage]) * layout.stage_gpus();
    for (const Role role : all_of<Role>()) {
      const auto is_its = [&](const GraphNode& node) {
        return node.kind > GraphNode::Kind::on_host && node.role == role && node.others != absent;
      };
      if (role == Role::pipeline || (role == Role::embedding && stage > 0) ||
          std::ranges::none_of(step.stages[stage], is_its))
        continue;
      for (const RankGroup& group : role == Role::embedding ? stage_pairs(layout, 0, layout.pipeline - 1)
                                                            : stage_groups(layout, role, stage)) {
        for (const int rank : group) step.group_of[rank][role] = static_cast<int>(step.groups.size());
        step.groups.push_back(group);
      }
    }
  }
  if (nodes > limits::traced_nodes)
    throw InputError(
        "{}: the traces would have {} nodes, past the limit of {}. Lower training.global_batch, or the GPUs.",
        deployment.name, show_count(nodes), show_count(limits::traced_nodes));
  return step;
}

}  // namespace trainsim
