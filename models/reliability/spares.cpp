#include "models/reliability/spares.hpp"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <numeric>

namespace trainsim {

std::optional<int> Spares::count(const Fleet& fleet) const {
  switch (kind) {
    case Kind::nodes: return static_cast<int>(amount);
    case Kind::share: return static_cast<int>(std::ceil(amount * fleet.nodes() - 1e-9));
    case Kind::placed: return per_domain * fleet.count(Scope::domain) + domains * fleet.nodes_in_domain;
    default: return std::nullopt;
  }
}

SpareStock::SpareStock(const Spares& spares, const Fleet& fleet, int group_nodes)
    : group(group_nodes),
      idle_nodes(std::accumulate(fleet.idle_in_domain.begin(), fleet.idle_in_domain.end(), 0)),
      nodes_in_domain(fleet.nodes_in_domain) {
  if (group > 1 || spares.per_domain > 0) at_home.resize(fleet.count(Scope::domain));

  for (std::size_t domain = 0; domain < fleet.idle_in_domain.size(); ++domain) {
    int idle = fleet.idle_in_domain[domain];
    idle_domains += idle == nodes_in_domain ? 1 : 0;
    if (domain < at_home.size()) {
      // A domain keeps what is reserved in it, or one group's worth; and the rest of what makes no berth.
      const int kept = std::min(idle, spares.per_domain > 0 ? spares.per_domain : group);
      at_home[domain] = kept + (idle - kept) % group;
      idle -= at_home[domain];
    }
    idle_berths += idle / group;
  }
  const std::optional<int> asked = spares.count(fleet);
  added_nodes =
      std::max(0, spares.kind == Spares::Kind::placed ? (spares.domains - idle_domains) * nodes_in_domain
                                                      : asked.value_or(0) - idle_nodes);
  berths = asked ? idle_berths + added_nodes / nodes_in_domain * (nodes_in_domain / group) +
                       added_nodes % nodes_in_domain / group
                 : std::numeric_limits<int>::max();
}

int SpareStock::domains_for(int wanted_berths) const {
  const int lacking = wanted_berths - idle_berths;
  return lacking > 0 ? idle_domains + ceil_div(lacking, nodes_in_domain / group) : 0;
}

int SpareStock::nodes_for(int nodes_down, int wanted_berths) const {
  const int lacking = wanted_berths - idle_berths;
  if (lacking <= 0) return std::min(nodes_down, idle_nodes);
  const int in_domain = nodes_in_domain / group;
  return idle_nodes + lacking / in_domain * nodes_in_domain + lacking % in_domain * group;
}

double share_of_time_covered(double mean_nodes_down, double dispensable) {
  constexpr double ample = 100;
  if (dispensable > ample * (mean_nodes_down + 1)) return 1;
  // The Poisson distribution function.
  return std::max(std::numeric_limits<double>::min(),
                  boost::math::gamma_q(std::floor(dispensable) + 1, mean_nodes_down));
}

void Shortfall::change(int node, int by) {
  nodes_down_ += by;
  if (!stock_.minds_places()) {
    berths_ = nodes_down_;
    return;
  }
  const int domain = fleet_.domain_of_node[node];
  const auto wanted = [&] {
    return ceil_div(std::max(0, down_in_domain_[domain] - stock_.at_home[domain]), stock_.group);
  };
  berths_ -= wanted();
  down_in_domain_[domain] += by;
  berths_ += wanted();
}

}  // namespace trainsim
