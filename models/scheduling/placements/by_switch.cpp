#include <utility>

#include "models/scheduling/placements/placements.hpp"

namespace trainsim::scheduling {
namespace {

/// Of the groups that hold all that is wanted, the one with the fewest nodes; if none does, the one with the
/// most.
int best_fit(const std::vector<int>& usable, int wanted) {
  const auto rank = [&](int nodes) { return nodes >= wanted ? std::pair(0, nodes) : std::pair(1, -nodes); };
  return static_cast<int>(std::ranges::min_element(usable, {}, rank) - usable.begin());
}

/// The nodes that have room, in small groups that lie inside large ones.
class NestedGroups {
 public:
  NestedGroups(const NodeChoice& choice, Level small)
      : choice_(choice), small_(small), usable_(choice.floor.map().nodes_in[small].size()) {
    const std::vector<int>& group_of = choice.floor.map().group_of[small];
    for (const int node : choice.among) usable_[group_of[node]] += has_room(node) ? 1 : 0;
  }

  /// Takes large groups by best fit, at most `most` of them, and the small ones in each likewise.
  template <class Parent>
  std::vector<int> choose(Parent parent_of, int most) {
    if (const int group = best_fit(usable_, choice_.parts); usable_[group] >= choice_.parts) {
      take(group);
      return std::move(chosen_);
    }
    const int groups = static_cast<int>(usable_.size());
    std::vector<int> in_parent(groups);
    for (int group = 0; group < groups; ++group) in_parent[parent_of(group)] += usable_[group];
    for (; most > 0 && wanted() > 0; --most) {
      const int parent = best_fit(in_parent, wanted());
      if (std::exchange(in_parent[parent], 0) == 0) break;
      std::vector<int> inside(groups);
      for (int group = 0; group < groups; ++group)
        inside[group] = parent_of(group) == parent ? usable_[group] : 0;
      for (int group = 0; wanted() > 0 && inside[group = best_fit(inside, wanted())] > 0; inside[group] = 0)
        take(group);
    }
    return std::move(chosen_);
  }

 private:
  bool has_room(int node) const { return choice_.floor.free(node) >= choice_.each; }
  int wanted() const { return choice_.parts - static_cast<int>(chosen_.size()); }
  void take(int group) {
    for (const int node : choice_.floor.map().nodes_in[small_][group]) {
      if (wanted() == 0) return;
      if (has_room(node) && std::ranges::binary_search(choice_.among, node)) chosen_.push_back(node);
    }
  }

  const NodeChoice& choice_;
  Level small_;
  std::vector<int> usable_;
  std::vector<int> chosen_;
};

}  // namespace

std::vector<int> choose_leaves(const NodeChoice& choice) {
  const FloorMap& map = choice.floor.map();
  const auto pod_of = [&](int leaf) {
    return map.group_of[Level::pod][map.nodes_in[Level::leaf][leaf].front()];
  };
  return NestedGroups(choice, Level::leaf).choose(pod_of, map.nodes());
}

std::vector<int> choose_blocks(const NodeChoice& choice) {
  const FloorMap& map = choice.floor.map();
  const Level base = map.has_racks() ? Level::domain : Level::leaf;
  const int base_nodes = map.largest(base);
  int joined = 1;
  while (joined * base_nodes < choice.parts && joined < choice.largest_block) joined *= 2;
  return NestedGroups(choice, base)
      .choose([&](int block) { return block / joined; }, ceil_div(choice.parts, joined * base_nodes));
}

}  // namespace trainsim::scheduling
