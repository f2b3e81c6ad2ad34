#include "models/reliability/failures.hpp"

#include <algorithm>
#include <array>

#include "models/fabric/fabric.hpp"

namespace trainsim {
namespace {

struct Quantile {
  double share;
  double hours;
};

// Repairs in the InfiniteHBD trace (arXiv 2502.03885), whose mean is 133 h. The first point is an assumption.
constexpr std::array<Quantile, 8> measured_repairs{{{0, 0.01},
                                                    {0.10, 0.23},
                                                    {0.25, 2.05},
                                                    {0.50, 20.4},
                                                    {0.75, 75.9},
                                                    {0.90, 311},
                                                    {0.99, 1966},
                                                    {1, 3143}}};
// The tail thins out between its two widest-spaced points; this power restores the trace's mean.
constexpr double tail_curvature = 1.42;

}  // namespace

Seconds RepairTime::at(double quantile) const {
  if (mean) return *mean * -std::log1p(-quantile);
  const auto* above = std::ranges::upper_bound(measured_repairs, quantile, {}, &Quantile::share);
  const auto* below = above - 1;
  double along = (quantile - below->share) / (above->share - below->share);
  if (below->share == 0.90) along = std::pow(along, tail_curvature);
  return hour * below->hours * std::pow(above->hours / below->hours, along);
}

int Fleet::count(Scope scope) const {
  if (scope == Scope::gpu) return gpus;
  if (scope == Scope::node) return nodes();
  return scope == Scope::job ? 1 : static_cast<int>(nodes_of[scope].size());
}

Fleet describe_fleet(const Fabric& fabric, const std::vector<int>& gpus) {
  Fleet fleet;
  fleet.gpus = static_cast<int>(gpus.size());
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
  for (const int gpu : gpus) {
    const GpuSite& site = fabric.gpus[gpu];
    int& node = node_in_job[site.node];
    if (node == absent) {
      node = fleet.nodes();
      fleet.domain_of_node.push_back(0);
    }
    fleet.domain_of_node[node] = join(Scope::domain, site.domain, node);
    join(Scope::leaf, site.nic == absent ? site.node : fabric.nics[site.nic].leaf, node);
  }
  return fleet;
}

std::vector<Cause> causes_for_job(const Failures& failures, const Fleet& fleet) {
  std::vector<Cause> causes = failures.causes;
  for (Cause& cause : causes) cause.mtbf = cause.mtbf / fleet.count(cause.per);
  const double to_given_total = failures.job_mtbf ? *failures.job_mtbf / mtbf_of(causes, is_unplanned) : 1;
  for (Cause& cause : causes) cause.mtbf *= (is_unplanned(cause) ? to_given_total : 1) / failures.scale;
  if (!failures.trace) return causes;

  const FaultTrace& trace = *failures.trace;
  std::vector<int> counts(trace.causes.size());
  for (const RecordedFault& fault : trace.faults) ++counts[fault.cause];
  for (std::size_t index = 0; index < counts.size(); ++index) {
    causes.push_back(
        {.name = trace.causes[index],
         .mtbf = trace.span * trace.nodes / (1.0 * counts[index] * fleet.nodes() * failures.scale)});
  }
  return causes;
}

std::optional<int> Spares::count(const Fleet& fleet) const {
  switch (kind) {
    case Kind::nodes: return static_cast<int>(amount);
    case Kind::share: return static_cast<int>(std::ceil(amount * fleet.nodes() - 1e-9));
    case Kind::per_domain: return static_cast<int>(amount) * fleet.count(Scope::domain);
    default: return std::nullopt;
  }
}

Seconds Recovery::time_to_detect(const Cause& cause) const {
  return cause.detect.value_or(cause.effect->usual_detection(*this));
}

RepairTime Recovery::repair_of(const Cause& cause) const {
  return cause.repair.value_or(cause.per == Scope::job ? RepairTime{Seconds()} : repair);
}

Seconds usual_restart_time(int gpus) { return Seconds(454) * std::pow(gpus / 2048.0, 0.25); }

}  // namespace trainsim
