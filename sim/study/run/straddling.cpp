#include <numeric>

#include "sim/study/run/prepared_run.hpp"

namespace trainsim {
namespace {

/// The same GPUs and links, in NVLink domains of this size.
Deployment in_domains_of(int gpus, Deployment deployment) {
  auto platform = std::make_shared<Platform>(*deployment.platform);
  for (int gpu = 0; gpu < platform->fabric.gpu_count(); ++gpu) platform->fabric.gpus[gpu].domain = gpu / gpus;
  deployment.platform = platform;
  deployment.reserved_per_domain = 0;
  return deployment;
}

}  // namespace

void PreparedRun::warn_of_straddling() {
  constexpr double telling_share = 0.01;
  const Deployment deployment = scenario.deploy();
  const Fabric& fabric = deployment.platform->fabric;
  const Layout& layout = deployment.job.layout;
  const int node = fabric.gpus_per_node();
  const int domain = fabric.largest_domain();
  const int experts = layout.expert * layout.expert_tensor;
  const bool is_of_experts = experts > layout.tensor && experts <= domain;
  const int group = is_of_experts ? experts : layout.tensor;
  if (!deployment.job.work().has_blocks() || scenario.main().step_time || domain <= node || group > domain ||
      smallest_part(fabric, deployment.place_trainer(), group) == group)
    return;
  const int segment = domain / std::lcm(group, node) * std::lcm(group, node);
  if (segment == 0) return;
  const Seconds whole =
      engine::in_worker([&] { return simulate_step(in_domains_of(segment, deployment)).time; });
  const double loss = main().step->quick_time / whole - 1;
  if (loss < telling_share) return;
  remarks.warn(
      {Concern::slow,
       is_of_experts ? "parallelism.expert" : "parallelism.tensor",
       fmt::format("some {} groups of {} GPUs straddle two racks of {}, which makes the step {} longer. Use "
                   "fewer GPUs of each rack, or a degree that divides {}.",
                   is_of_experts ? "expert" : "tensor", group, domain, show_percent(loss, 0), domain),
       {{fmt::format("Spread the nodes over {}", counted(ceil_div(fabric.gpu_count(), segment), "rack")),
         {{"platform.nodes_per_domain", std::to_string(segment / node)}}}}});
}

}  // namespace trainsim
