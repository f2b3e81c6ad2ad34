#include "models/fabric/traffic.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "models/input_error.hpp"
#include "models/random.hpp"

namespace trainsim {
namespace {

// Beyond this many queue pairs a GPU, hashing evens out to within about a tenth and is taken as even.
constexpr std::size_t most_hashed_paths = 1024;
constexpr std::size_t largest_pairwise_group = 2048;

void merge_equal_leaves(std::vector<LeafWeight>& leaves) {
  std::ranges::sort(leaves, {}, &LeafWeight::leaf);
  std::vector<LeafWeight> merged;
  for (const LeafWeight& each : leaves) {
    if (merged.empty() || merged.back().leaf != each.leaf) merged.push_back({each.leaf, 0});
    merged.back().weight += each.weight;
  }
  leaves = std::move(merged);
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

Traffic::Traffic(const Fabric& fabric, const NetworkSettings& settings, std::uint64_t seed,
                 RouteLookup given_routes)
    : fabric_(fabric),
      settings_(settings),
      seed_(mix(seed, "ecmp")),
      given_routes_(std::move(given_routes)),
      switch_routes_(make_switch_routes(fabric)) {
  first_lane_.reserve(fabric.links.size());
  link_of_lane_.reserve(2 * fabric.links.size());
  for (const Link& link : fabric.links) {
    const int index = static_cast<int>(first_lane_.size());
    first_lane_.push_back(lane_count());
    for (int lane = 0; lane < 2 * width(link); ++lane) link_of_lane_.push_back(index);
  }
  carried_.resize(link_of_lane_.size());
}

int Traffic::first_lane(Hop hop) const {
  const Link& link = fabric_.links[hop.link];
  return first_lane_[hop.link] +
         (hop.direction == Direction::down && link.sharing != Sharing::shared ? width(link) : 0);
}

void Traffic::add_to_lane(int lane, double amount) {
  if (carried_[lane] == 0) touched_.push_back(lane);
  carried_[lane] =
      link_of(lane).sharing == Sharing::fat_pipe ? std::max(carried_[lane], amount) : carried_[lane] + amount;
}

void Traffic::add(Hop hop, double amount) {
  if (hop.link == absent || amount == 0) return;
  const Link& link = fabric_.links[hop.link];
  if (hop.direction == Direction::up) routed_.sent[link.tier] += amount;
  const int lanes = width(link);
  const int first = first_lane(hop);
  for (int lane = first; lane < first + lanes; ++lane) add_to_lane(lane, amount / lanes);
}

void Traffic::add_hashed(Hop hop, std::uint64_t hash, double amount) {
  const Link& link = fabric_.links[hop.link];
  if (hop.direction == Direction::up) routed_.sent[link.tier] += amount;
  add_to_lane(first_lane(hop) + static_cast<int>(mix(hash, first_lane(hop)) % link.cables), amount);
}

void Traffic::over_nvlink(int source, int destination, double amount) {
  const Hop out{fabric_.gpus[source].nvlink, Direction::up};
  const Hop in{fabric_.gpus[destination].nvlink, Direction::down};
  add(out, amount);
  add(in, amount);
}

void Traffic::exchange_in_domain(int gpu, double amount) {
  if (fabric_.gpus[gpu].nvlink == absent) return;
  over_nvlink(gpu, gpu, amount);
  routed_.longest_path = std::max(routed_.longest_path, 2 * fabric_.links[fabric_.gpus[gpu].nvlink].latency);
}

void Traffic::through_nic(int gpu, Direction direction, double amount) {
  add({fabric_.gpus[gpu].pcie, direction}, amount);
  add({nic_of(gpu).link, direction}, amount);
}

/// PXN: the neighbour whose NIC is on the receiver's rail, or the sender itself.
int Traffic::relay_for(int source, int rail) const {
  if (nic_of(source).rail == rail) return source;
  const GpuSite& site = fabric_.gpus[source];
  for (const int step : {1, -1}) {
    for (int gpu = source + step;
         gpu >= 0 && gpu < fabric_.gpu_count() && fabric_.gpus[gpu].node == site.node; gpu += step) {
      if (fabric_.gpus[gpu].domain == site.domain && nic_of(gpu).rail == rail) return gpu;
    }
  }
  return source;
}

void Traffic::note_latency(int source, int destination) {
  switch_routes_->pick_path(nic_of(source).leaf, nic_of(destination).leaf, 0, path_);
  Seconds latency;
  for (const Hop& hop : path_) latency += fabric_.links[hop.link].latency;
  for (const int gpu : {source, destination}) {
    latency += fabric_.links[nic_of(gpu).link].latency;
    if (fabric_.gpus[gpu].pcie != absent) latency += fabric_.links[fabric_.gpus[gpu].pcie].latency;
  }
  routed_.longest_path = std::max(routed_.longest_path, latency);
}

void Traffic::between_leaves(int source, int destination, std::uint64_t connection, double amount) {
  note_latency(source, destination);
  const LeafWeight from{nic_of(source).leaf, 1};
  const LeafWeight to{nic_of(destination).leaf, 1};
  if (from.leaf == to.leaf) return;
  if (settings_.routing == Routing::adaptive) {
    switch_routes_->spread({&from, 1}, {&to, 1}, [&](Hop hop, double share) { add(hop, share * amount); });
    return;
  }
  for (int pair = 0; pair < settings_.paths_per_flow; ++pair) {
    const std::uint64_t hash = mix(mix(seed_, connection), pair);
    switch_routes_->pick_path(from.leaf, to.leaf, hash, path_);
    for (const Hop& hop : path_) add_hashed(hop, hash, amount / settings_.paths_per_flow);
  }
}

void Traffic::send(int source, int destination, double amount) {
  if (source == destination) return;
  if (given_routes_) {
    Seconds latency;
    for (const int link : given_routes_(source, destination)) {
      add_to_lane(first_lane_[link], amount);
      latency += fabric_.links[link].latency;
    }
    routed_.sent[Tier::nic] += amount;
    routed_.longest_path = std::max(routed_.longest_path, latency);
  } else if (fabric_.gpus[source].domain == fabric_.gpus[destination].domain) {
    over_nvlink(source, destination, amount);
    exchange_in_domain(source, 0);
  } else {
    const int relay = relay_for(source, nic_of(destination).rail);
    if (relay != source) over_nvlink(source, relay, amount);
    through_nic(relay, Direction::up, amount);
    through_nic(destination, Direction::down, amount);
    // A relay keeps a connection, and so a hash, for each sender that it serves.
    between_leaves(relay, destination, mix(source, destination), amount);
  }
}

void Traffic::spread_among_leaves(std::vector<LeafWeight> sources, std::vector<LeafWeight> destinations,
                                  double amount) {
  merge_equal_leaves(sources);
  merge_equal_leaves(destinations);
  switch_routes_->spread(sources, destinations, [&](Hop hop, double pairs) { add(hop, pairs * amount); });
}

/// The part of an all-to-all that is bound for one rail, in time linear in the number of GPUs.
void Traffic::all_to_one_rail(std::span<const int> by_domain, int rail, double amount) {
  const auto on_rail = [&](int gpu) { return nic_of(gpu).rail == rail; };
  const auto receivers = static_cast<double>(std::ranges::count_if(by_domain, on_rail));
  const int first_receiver = *std::ranges::find_if(by_domain, on_rail);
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
      through_nic(gpu, Direction::down, amount * static_cast<double>(by_domain.size() - domain.size()));
      own_destinations.push_back({nic_of(gpu).leaf, 1});
    }
    note_latency(relay_for(domain.front(), rail), first_receiver);
    sources.insert(sources.end(), own_sources.begin(), own_sources.end());
    destinations.insert(destinations.end(), own_destinations.begin(), own_destinations.end());
    // The product over all pairs, below, includes those inside this domain, which stay on NVLink.
    spread_among_leaves(std::move(own_sources), std::move(own_destinations), -amount);
  });
  spread_among_leaves(std::move(sources), std::move(destinations), amount);
}

void Traffic::all_to_all(std::span<const int> gpus, double amount_per_pair) {
  if (given_routes_ && gpus.size() > largest_pairwise_group)
    throw InputError("an all-to-all on a stock SimGrid platform is limited to " +
                     std::to_string(largest_pairwise_group) + " hosts. Use fewer, or a blueprint.");
  if (given_routes_ ||
      (settings_.routing == Routing::ecmp && gpus.size() * settings_.paths_per_flow <= most_hashed_paths)) {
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
  std::set<int> rails;
  for (const int gpu : gpus) rails.insert(nic_of(gpu).rail);
  for (const int rail : rails) all_to_one_rail(by_domain, rail, amount_per_pair);
}

void Traffic::reduce_in_switches(std::span<const int> gpus, double amount) {
  std::set<int> leaves;
  std::vector<int> one_per_leaf;
  for (const int gpu : gpus) {
    through_nic(gpu, Direction::up, amount);
    through_nic(gpu, Direction::down, amount);
    if (leaves.insert(nic_of(gpu).leaf).second) one_per_leaf.push_back(gpu);
  }
  // One stream leaves each leaf and one enters it, as in a ring over the leaves.
  for (std::size_t index = 0; index < one_per_leaf.size(); ++index) {
    between_leaves(one_per_leaf[index], one_per_leaf[(index + 1) % one_per_leaf.size()], one_per_leaf[index],
                   amount);
  }
}

RoutedTraffic Traffic::take() {
  constexpr double rounding_residue = 1e-13;
  routed_.loads.reserve(touched_.size());
  for (const int lane : touched_) {
    const double amount = std::exchange(carried_[lane], 0);
    if (amount > rounding_residue) routed_.loads.push_back({lane, amount});
  }
  for (double& sent : routed_.sent.values) sent = sent > 1e3 * rounding_residue ? sent : 0;
  touched_.clear();
  return std::exchange(routed_, {});
}

}  // namespace trainsim
