#include <queue>
#include <utility>

#include "models/scheduling/placements/placements.hpp"

namespace trainsim::scheduling {

std::vector<int> choose_fullest(const NodeChoice& choice) {
  const Floor& floor = choice.floor;
  const int most = floor.map().gpus_per_node;
  std::vector<int> chosen;
  for (int free = choice.each, next = most + 1; free <= most; free = std::exchange(next, most + 1)) {
    for (const int node : choice.among) {
      if (floor.free(node) > free) next = std::min(next, floor.free(node));
      if (floor.free(node) != free) continue;
      const auto wanted = static_cast<int>(choice.parts - chosen.size());
      chosen.insert(chosen.end(), choice.is_apart ? 1 : std::min(wanted, free / choice.each), node);
      if (std::ssize(chosen) == choice.parts) return chosen;
    }
  }
  return chosen;
}

std::vector<int> choose_emptiest(const NodeChoice& choice) {
  struct Room {
    int node, free, size;
    bool operator<(const Room& other) const {
      return std::pair(free * other.size, other.node) < std::pair(other.free * size, node);
    }
  };
  std::vector<Room> rooms;
  for (const int node : choice.among) {
    if (choice.floor.free(node) >= choice.each)
      rooms.push_back({node, choice.floor.free(node), choice.floor.map().gpus[node]});
  }
  std::priority_queue<Room> emptiest({}, std::move(rooms));
  std::vector<int> chosen;
  while (std::ssize(chosen) < choice.parts && !emptiest.empty()) {
    Room room = emptiest.top();
    emptiest.pop();
    chosen.push_back(room.node);
    room.free -= choice.each;
    if (room.free >= choice.each && !choice.is_apart) emptiest.push(room);
  }
  return chosen;
}

}  // namespace trainsim::scheduling
