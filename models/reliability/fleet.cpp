#include "models/reliability/fleet.hpp"

#include <algorithm>

namespace trainsim {
namespace {

void count_idle_nodes(Fleet& fleet, const Fabric& fabric, const std::vector<int>& node_in_job,
                      std::vector<int> domain_in_job) {
  domain_in_job.resize(fabric.gpus.size(), absent);
  fleet.idle_in_domain.resize(fleet.count(Scope::domain));
  for (int gpu = 0; gpu < fabric.gpu_count(); ++gpu) {
    const GpuSite& site = fabric.gpus[gpu];
    if (node_in_job[site.node] != absent || (gpu > 0 && fabric.gpus[gpu - 1].node == site.node)) continue;
    if (domain_in_job[site.domain] == absent) {
      domain_in_job[site.domain] = static_cast<int>(fleet.idle_in_domain.size());
      fleet.idle_in_domain.push_back(0);
    }
    ++fleet.idle_in_domain[domain_in_job[site.domain]];
  }
}

}  // namespace

int Fleet::count(Scope scope) const {
  if (scope == Scope::gpu) return gpus;
  if (scope == Scope::node) return nodes();
  if (scope == Scope::rack) return nodes_in_domain > 1 ? count(Scope::domain) : 0;
  return scope == Scope::job ? 1 : static_cast<int>(nodes_of[scope].size());
}

Fleet describe_fleet(const Fabric& fabric, const std::vector<int>& gpus) {
  Fleet fleet;
  fleet.gpus = static_cast<int>(gpus.size());
  fleet.gpus_per_node = fabric.gpus_per_node();
  fleet.nodes_in_domain = ceil_div(fabric.largest_domain(), fleet.gpus_per_node);
  std::vector<int> node_in_job(fabric.node_count(), absent);
  PerEnum<Scope, std::vector<int>> number_in_job;
  const auto join = [&](Scope scope, int unit, int node) {
    auto& numbers = number_in_job[scope];
    if (unit >= std::ssize(numbers)) numbers.resize(unit + 1, absent);
    if (numbers[unit] == absent) {
      numbers[unit] = fleet.count(scope);
      fleet.nodes_of[scope].emplace_back();
    }
    auto& members = fleet.nodes_of[scope][numbers[unit]];
    if (std::find(members.rbegin(), members.rend(), node) == members.rend()) members.push_back(node);
    return numbers[unit];
  };
  const std::vector<int> pods = fabric.pod_of_each_node();
  for (const int gpu : gpus) {
    const GpuSite& site = fabric.gpus[gpu];
    int& node = node_in_job[site.node];
    if (node == absent) {
      node = fleet.nodes();
      fleet.domain_of_node.push_back(0);
      join(Scope::pod, pods[site.node], node);
    }
    fleet.domain_of_node[node] = join(Scope::domain, site.domain, node);
    join(Scope::leaf, site.nic == absent ? site.node : fabric.nics[site.nic].leaf, node);
  }
  count_idle_nodes(fleet, fabric, node_in_job, number_in_job[Scope::domain]);
  return fleet;
}

}  // namespace trainsim
