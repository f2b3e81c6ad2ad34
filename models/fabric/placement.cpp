#include "models/fabric/placement.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "models/random.hpp"

namespace trainsim {
namespace {

using Domains = std::vector<std::vector<int>>;

constexpr int domains_per_fragment = 4;

int room_in(const std::vector<int>& domain, int reserved, int alignment) {
  return std::max(0, static_cast<int>(domain.size()) - reserved) / alignment * alignment;
}

int room_in(const Domains& domains, int reserved, int alignment) {
  int room = 0;
  for (const auto& domain : domains) room += room_in(domain, reserved, alignment);
  return room;
}

std::vector<int> domain_order(int count, const PlacementRequest& request) {
  const int run = request.placement == Placement::fragmented ? domains_per_fragment : 1;
  std::vector<int> runs(ceil_div(count, run));
  std::iota(runs.begin(), runs.end(), 0);
  if (request.placement != Placement::packed) RandomStream(mix(request.seed, "placement")).shuffle(runs);
  std::vector<int> order;
  for (const int index : runs) {
    for (int domain = index * run; domain < std::min(count, (index + 1) * run); ++domain)
      order.push_back(domain);
  }
  return order;
}

}  // namespace

std::vector<int> deal_to_sites(const Fabric& fabric, const std::vector<int>& gpus,
                               const PlacementRequest& request) {
  std::vector<std::deque<int>> free(fabric.site_count());
  for (const int gpu : gpus) free[fabric.site_of(gpu)].push_back(gpu);
  std::erase_if(free, [](const std::deque<int>& site) { return site.empty(); });
  const auto room = static_cast<int>(free.front().size());
  const int whole_runs = std::max(1, room / (request.ranks / request.site_degree));
  const int sites = std::min<int>(std::ssize(free), ceil_div(request.site_degree, whole_runs));
  std::vector<int> placed(request.ranks, absent);
  const auto take = [&](int rank, std::deque<int>& site) {
    if (placed[rank] != absent || site.empty()) return;
    placed[rank] = site.front();
    site.pop_front();
  };
  for (int rank = 0; rank < request.ranks; ++rank)
    take(rank, free[rank / request.site_stride % request.site_degree * sites / request.site_degree]);
  for (auto& site : free) {
    for (int rank = 0; rank < request.ranks; ++rank) take(rank, site);
  }
  return placed;
}

int usable_gpus(const Fabric& fabric, int reserved_per_domain, int group) {
  return reserved_per_domain == 0 && group == 1
             ? fabric.gpu_count()
             : room_in(fabric.gpus_by_domain(), reserved_per_domain, group);
}

int smallest_part(const Fabric& fabric, const std::vector<int>& gpus, int group) {
  int smallest = group;
  int together = 0;
  for (int rank = 0; rank < std::ssize(gpus); ++rank) {
    ++together;
    const bool ends_run = (rank + 1) % group == 0 || rank + 1 == std::ssize(gpus);
    if (ends_run || fabric.gpus[gpus[rank]].domain != fabric.gpus[gpus[rank + 1]].domain)
      smallest = std::min(smallest, std::exchange(together, 0));
  }
  return smallest;
}

std::vector<int> with_more_gpus(const Fabric& fabric, std::vector<int> gpus, int count, int group,
                                int reserved_per_domain) {
  if (count == 0) return gpus;
  const std::size_t wanted = gpus.size() + count;
  std::vector<bool> is_taken(fabric.gpu_count());
  for (const int gpu : gpus) is_taken[gpu] = true;
  std::vector<int> left_over;
  for (std::vector<int> domain : fabric.gpus_by_domain()) {
    domain.resize(room_in(domain, reserved_per_domain, 1));
    std::erase_if(domain, [&](int gpu) { return is_taken[gpu]; });
    const auto whole_runs = domain.begin() + room_in(domain, 0, group);
    gpus.insert(gpus.end(), domain.begin(), whole_runs);
    left_over.insert(left_over.end(), whole_runs, domain.end());
  }
  gpus.insert(gpus.end(), left_over.begin(), left_over.end());
  gpus.resize(wanted);
  return gpus;
}

std::vector<int> place_ranks(const Fabric& fabric, const PlacementRequest& request) {
  const Domains domains = fabric.gpus_by_domain();
  int alignment = 1;
  for (const int group : request.tight_groups) {
    if (group > alignment && room_in(domains, request.reserved_per_domain, group) >= request.ranks)
      alignment = group;
  }
  std::vector<int> gpus;
  for (const int index : domain_order(static_cast<int>(domains.size()), request)) {
    const auto& domain = domains[index];
    gpus.insert(gpus.end(), domain.begin(),
                domain.begin() + room_in(domain, request.reserved_per_domain, alignment));
  }
  if (fabric.site_count() > 1) return deal_to_sites(fabric, gpus, request);
  gpus.resize(request.ranks);
  return gpus;
}

}  // namespace trainsim
