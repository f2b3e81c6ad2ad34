#include "models/collectives/group.hpp"

#include <algorithm>
#include <boost/container/flat_map.hpp>
#include <tuple>

namespace trainsim {
namespace {

int move_heads_to_front(const Fabric& fabric, GroupLayout::Domain& domain) {
  auto heads_end = domain.begin();
  for (auto gpu = domain.begin(); gpu != domain.end() && heads_end - domain.begin() < most_rails; ++gpu) {
    const auto shares_nic = [&](int head) { return fabric.gpus[head].nic == fabric.gpus[*gpu].nic; };
    if (std::none_of(domain.begin(), heads_end, shares_nic)) std::iter_swap(heads_end++, gpu);
  }
  return static_cast<int>(heads_end - domain.begin());
}

}  // namespace

GroupLayout::GroupLayout(const Fabric& fabric, Group group) : gpus(std::move(group)) {
  boost::container::small_flat_map<int, std::size_t, 8> position;
  domains.reserve(std::min<std::size_t>(gpus.size(), 2));
  for (const int gpu : gpus) {
    const auto [entry, is_new] = position.try_emplace(fabric.gpus[gpu].domain, domains.size());
    if (is_new) domains.emplace_back();
    domains[entry->second].push_back(gpu);
  }
  shape = {.ranks = static_cast<int>(gpus.size()),
           .domains = static_cast<int>(domains.size()),
           .rails = most_rails};
  for (auto& domain : domains) {
    shape.per_domain = std::max(shape.per_domain, static_cast<int>(domain.size()));
    shape.rails = std::min(shape.rails, move_heads_to_front(fabric, domain));
  }
  const auto rail_of = [&](int gpu) {
    return fabric.gpus[gpu].nic == absent ? 0 : fabric.nics[fabric.gpus[gpu].nic].rail;
  };
  for (const auto& domain : domains) {
    shape.is_even = shape.is_even && std::ssize(domain) == shape.per_domain;
    for (int head = 0; head < shape.rails; ++head)
      shape.is_even = shape.is_even && rail_of(domain[head]) == rail_of(domains.front()[head]);
  }
  if (fabric.site_count() == 1 ||
      std::ranges::all_of(gpus, [&](int gpu) { return fabric.site_of(gpu) == fabric.site_of(gpus.front()); }))
    return;
  std::vector<Group> by_site(fabric.site_count());
  // The root's site comes first.
  for (const int gpu : gpus)
    by_site[(fabric.site_of(gpu) + fabric.site_count() - fabric.site_of(gpus.front())) % fabric.site_count()]
        .push_back(gpu);
  for (Group& part : by_site) {
    if (!part.empty()) sites.emplace_back(fabric, std::move(part));
  }
  shape.sites = static_cast<int>(sites.size());
}

GroupShape slowest_shape(const std::vector<GroupLayout>& groups) {
  const auto slowness = [](const GroupLayout& group) {
    return std::tuple(group.shape.crosses_network(), group.shape.sites, -group.shape.rails,
                      group.shape.domains);
  };
  GroupShape slowest = std::ranges::max_element(groups, {}, slowness)->shape;
  slowest.is_even = std::ranges::all_of(groups, [](const GroupLayout& group) { return group.shape.is_even; });
  return slowest;
}

}  // namespace trainsim
