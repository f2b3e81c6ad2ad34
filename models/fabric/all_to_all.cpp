#include <algorithm>
#include <set>

#include "models/fabric/traffic.hpp"
#include "models/input_error.hpp"
#include "models/random.hpp"
// An all-to-all's traffic, in time that is linear in its GPUs.

namespace trainsim {
namespace {

/// Past this many queue pairs a GPU, each cable's load is drawn whole, and not pair by pair.
constexpr double most_hashed_paths = 1024;
constexpr std::size_t largest_pairwise_group = 2048;

std::vector<LeafWeight> merge_equal_leaves(std::vector<LeafWeight> leaves) {
  std::ranges::sort(leaves, {}, &LeafWeight::leaf);
  std::vector<LeafWeight> merged;
  for (const LeafWeight& each : leaves) {
    if (merged.empty() || merged.back().leaf != each.leaf) merged.push_back({each.leaf, 0});
    merged.back().weight += each.weight;
  }
  return merged;
}

/// Calls `visit` with each run of GPUs that share a domain.
template <class Visit>
void for_each_domain(const Fabric& fabric, std::span<const int> by_domain, Visit visit) {
  while (!by_domain.empty()) {
    std::size_t size = 1;
    while (size < by_domain.size() && fabric.gpus[by_domain[size]].domain == fabric.gpus[by_domain[0]].domain)
      ++size;
    visit(by_domain.first(size));
    by_domain = by_domain.subspan(size);
  }
}

}  // namespace

/// The part that is bound for one rail.
void Traffic::all_to_one_rail(std::span<const int> by_domain, int rail, double amount, HopTotals& hashed) {
  const auto on_rail = [&](int gpu) { return nic_of(gpu).rail == rail; };
  const auto receivers = static_cast<double>(std::ranges::count_if(by_domain, on_rail));
  const int first_receiver = *std::ranges::find_if(by_domain, on_rail);
  const auto carry = [&](Hop hop, double total) {
    if (lanes_.width(hop.link) == 1) return add(hop, total);
    hashed[{hop.link, hop.direction}] += total;
  };
  const auto among_leaves = [&](const std::vector<LeafWeight>& from, const std::vector<LeafWeight>& to,
                                double each) {
    switch_routes_->spread(merge_equal_leaves(from), merge_equal_leaves(to),
                           [&](Hop hop, double pairs) { carry(hop, pairs * each); });
  };
  std::vector<LeafWeight> sources;
  std::vector<LeafWeight> destinations;
  for_each_domain(fabric_, by_domain, [&](std::span<const int> domain) {
    const double remote = receivers - static_cast<double>(std::ranges::count_if(domain, on_rail));
    std::vector<LeafWeight> own_sources;
    std::vector<LeafWeight> own_destinations;
    for (const int gpu : domain) {
      const int relay = relay_for(gpu, rail);
      if (relay != gpu) over_nvlink(gpu, relay, amount * remote);
      through_nic(relay, Direction::up, amount * remote);
      own_sources.push_back({nic_of(relay).leaf, 1});
      if (!on_rail(gpu)) continue;
      const double received = amount * static_cast<double>(by_domain.size() - domain.size());
      check_is_connected(gpu);
      add({fabric_.gpus[gpu].pcie, Direction::down}, received);
      carry({nic_of(gpu).link, Direction::down}, received);
      own_destinations.push_back({nic_of(gpu).leaf, 1});
    }
    trace(relay_for(domain.front(), rail), first_receiver, amount);
    sources.insert(sources.end(), own_sources.begin(), own_sources.end());
    destinations.insert(destinations.end(), own_destinations.begin(), own_destinations.end());
    // The product over all pairs, below, includes those inside this domain, which stay on NVLink.
    among_leaves(own_sources, own_destinations, -amount);
  });
  among_leaves(sources, destinations, amount);
}

/// Two NICs of a rail that have lost different planes may have none in common.
void Traffic::check_planes_meet(std::span<const int> gpus) {
  std::map<std::pair<int, std::uint64_t>, int> kinds;
  for (const int gpu : gpus)
    kinds.try_emplace({nic_of(gpu).rail, lanes_.planes_of(nic_of(gpu).link).to_ullong()}, gpu);
  for (const auto& [kind, source] : kinds) {
    for (const auto& [other, destination] : kinds) {
      if (kind.first != other.first || fabric_.gpus[source].domain == fabric_.gpus[destination].domain)
        continue;
      trace(source, destination, 0);
      planes_between(source, destination);
    }
  }
}

void Traffic::all_to_all(std::span<const int> gpus, double amount_per_pair) {
  if (given_routes_ && gpus.size() > largest_pairwise_group)
    throw InputError("an all-to-all on a stock SimGrid platform is limited to " +
                     std::to_string(largest_pairwise_group) + " hosts. Use fewer, or a blueprint.");
  const double queue_pairs = round_up(settings_.paths_per_flow, fabric_.breakout.ports);
  if (given_routes_ ||
      (settings_.routing == Routing::ecmp && std::ssize(gpus) * queue_pairs <= most_hashed_paths)) {
    for (const int source : gpus) {
      for (const int destination : gpus) send(source, destination, amount_per_pair);
    }
    return;
  }
  std::vector<int> by_domain(gpus.begin(), gpus.end());
  std::ranges::stable_sort(by_domain, {}, [&](int gpu) { return fabric_.gpus[gpu].domain; });
  for_each_domain(fabric_, by_domain, [&](std::span<const int> domain) {
    for (const int gpu : domain)
      exchange_in_domain(gpu, amount_per_pair * static_cast<double>(domain.size() - 1));
  });
  if (fabric_.gpus[by_domain.front()].domain == fabric_.gpus[by_domain.back()].domain) return;
  if (!state_.is_healthy()) check_planes_meet(gpus);
  std::set<int> rails;
  for (const int gpu : gpus) rails.insert(nic_of(gpu).rail);
  HopTotals hashed;
  for (const int rail : rails) all_to_one_rail(by_domain, rail, amount_per_pair, hashed);
  for (const auto& [key, total] : hashed) {
    const Hop hop{key.first, key.second};
    const double pairs = total / amount_per_pair * queue_pairs;
    if (pairs < 1e-6) continue;
    count(hop, total);
    lanes_.scatter(hop, total, pairs, mix(seed_, gpus.front()));
  }
}

}  // namespace trainsim
