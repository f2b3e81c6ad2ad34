#include "models/scheduling/floor.hpp"

namespace trainsim::scheduling {

void FloorMap::add_node(int node_gpus, int domain, int leaf, int pod) {
  const PerEnum<Level, int> groups{{nodes(), domain, leaf, pod, 0}};
  for (const Level level : all_of<Level>()) {
    if (groups[level] == std::ssize(nodes_in[level])) nodes_in[level].emplace_back();
    nodes_in[level][groups[level]].push_back(nodes());
    group_of[level].push_back(groups[level]);
  }
  gpus.push_back(node_gpus);
  gpus_per_node = std::max(gpus_per_node, node_gpus);
}

int FloorMap::largest(Level level) const {
  return static_cast<int>(std::ranges::max_element(nodes_in[level], {}, &std::vector<int>::size)->size());
}

FloorMap map_floor(const Fleet& fleet, const std::vector<int>& gpus_of_node) {
  const auto first_groups = [&](Scope scope) {
    std::vector<int> first(fleet.nodes(), absent);
    for (int unit = fleet.count(scope); unit-- > 0;)
      fleet.for_each_node(scope, unit, [&](int node) { first[node] = unit; });
    std::map<int, int> numbers;
    for (int& unit : first) unit = numbers.try_emplace(unit, numbers.size()).first->second;
    return first;
  };
  const std::vector<int> domains = first_groups(Scope::domain);
  const std::vector<int> leaves = first_groups(Scope::leaf);
  const std::vector<int> pods = first_groups(Scope::pod);
  FloorMap map;
  for (int node = 0; node < fleet.nodes(); ++node)
    map.add_node(gpus_of_node[node], domains[node], leaves[node], pods[node]);
  return map;
}

std::vector<int> nodes_of(const Seats& seats) {
  std::vector<int> nodes(seats.size());
  std::ranges::transform(seats, nodes.begin(), &Seat::node);
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

Floor::Floor(const FloorMap& map) : map_(&map), free_(map.gpus) {
  for (const int gpus : free_) free_gpus_ += gpus;
}

double Floor::free_among(std::span<const int> nodes) const {
  double sum = 0;
  for (const int node : nodes) sum += std::max(0, free_[node]);
  for (const Shared& gpu : shared_) {
    if (is_open(gpu.node) && std::ranges::binary_search(nodes, gpu.node)) sum += 1 - gpu.used;
  }
  return sum;
}

std::optional<Seat> Floor::join_shared(std::span<const int> nodes, double share) const {
  const Shared* fullest = nullptr;
  for (const Shared& gpu : shared_) {
    if (gpu.used + share <= 1 + crumb && (fullest == nullptr || gpu.used > fullest->used + crumb) &&
        is_open(gpu.node) && std::ranges::binary_search(nodes, gpu.node))
      fullest = &gpu;
  }
  return fullest != nullptr ? std::optional(Seat{fullest->node, share, fullest->id}) : std::nullopt;
}

void Floor::change(int node, int whole, double gpus) {
  free_[node] += whole;
  (is_open(node) ? free_gpus_ : closed_gpus_) += gpus;
}

std::vector<Floor::Shared>::iterator Floor::find(const Seat& seat) {
  return std::ranges::find(shared_, seat.shared, &Shared::id);
}

void Floor::take(const Seat& seat) {
  if (seat.shared == absent) return change(seat.node, -static_cast<int>(seat.gpus), -seat.gpus);
  const auto gpu = find(seat);
  change(seat.node, gpu == shared_.end() ? -1 : 0, -seat.gpus);
  (gpu == shared_.end() ? shared_.emplace_back(Shared{seat.node, seat.shared, 0}) : *gpu).used += seat.gpus;
  shared_so_far_ = std::max(shared_so_far_, seat.shared + 1);
}

void Floor::release(const Seat& seat) {
  if (seat.shared == absent) return change(seat.node, static_cast<int>(seat.gpus), seat.gpus);
  const auto gpu = find(seat);
  const bool is_last = (gpu->used -= seat.gpus) < crumb;
  if (is_last) shared_.erase(gpu);
  change(seat.node, is_last ? 1 : 0, seat.gpus);
}

void Floor::take(const Seats& seats) {
  for (const Seat& seat : seats) take(seat);
}

void Floor::release(const Seats& seats) {
  for (const Seat& seat : seats) release(seat);
}

void Floor::set_open(int node, bool is_now_open) {
  if (is_now_open == is_open(node)) return;
  double room = free_[node] - (is_now_open ? closed : 0);
  for (const Shared& gpu : shared_) room += gpu.node == node ? 1 - gpu.used : 0;
  change(node, 0, -room);
  change(node, is_now_open ? -closed : closed, room);
}

}  // namespace trainsim::scheduling
