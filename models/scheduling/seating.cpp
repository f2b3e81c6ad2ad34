#include "models/scheduling/seating.hpp"

#include <numeric>

#include "models/scheduling/placements/placements.hpp"

namespace trainsim::scheduling {
namespace {

/// One try at seating a gang, which can be undone.
class Gang {
 public:
  Gang(Floor& floor, const Ask& ask, const Seating& seating) : floor_(floor), ask_(ask), seating_(seating) {}

  /// Fills each run of nodes before the next.
  Seats among(std::span<const std::vector<int>> runs) {
    // A smaller last part stays with the others if a whole part's room is there.
    for (const int parts : {ask_.parts + 1, ask_.parts}) {
      if (parts > ask_.parts && ask_.rest == 0) continue;
      for (const std::vector<int>& nodes : runs) add(nodes, parts - static_cast<int>(seats_.size()));
      if (std::ssize(seats_) == parts && add_rest(runs)) return std::move(seats_);
      floor_.release(seats_);
      seats_.clear();
    }
    return {};
  }

 private:
  void take(const Seat& seat) { floor_.take(seats_.emplace_back(seat)); }

  std::vector<int> unused_among(std::span<const int> nodes) const {
    std::vector<int> unused;
    std::ranges::set_difference(nodes, nodes_of(seats_), std::back_inserter(unused));
    return unused;
  }

  void add(std::span<const int> nodes, int parts) {
    if (ask_.each < 1) return add_fractions(nodes, parts);
    const int at_once = ask_.segment > 0 ? ask_.segment : parts;
    const auto choose = ask_.segment > 0 ? choose_blocks : seating_.placer->choose;
    for (; parts > 0; parts -= at_once) {
      const int wanted = std::min(parts, at_once);
      const std::vector<int> unused = ask_.is_apart ? unused_among(nodes) : std::vector<int>();
      const std::vector<int> chosen =
          choose({floor_, ask_.is_apart ? unused : nodes, static_cast<int>(ask_.each), wanted,
                  seating_.largest_block, ask_.is_apart});
      for (const int node : chosen) take({node, ask_.each});
      if (std::ssize(chosen) < wanted) return;
    }
  }

  void add_fractions(std::span<const int> nodes, int parts) {
    for (; parts > 0; --parts) {
      if (const auto seat = floor_.join_shared(nodes, ask_.each)) {
        take(*seat);
        continue;
      }
      const std::vector<int> chosen = seating_.placer->choose({floor_, nodes, 1, 1, seating_.largest_block});
      if (chosen.empty()) return;
      take({chosen.front(), ask_.each, floor_.new_shared()});
    }
  }

  bool add_rest(std::span<const std::vector<int>> runs) {
    if (ask_.rest == 0) return true;
    std::vector<int> chosen;
    if (std::ssize(seats_) > ask_.parts) {
      chosen = {seats_.back().node};
      floor_.release(seats_.back());
      seats_.pop_back();
    }
    for (const std::vector<int>& nodes : runs) {
      if (chosen.empty())
        chosen = choose_emptiest({floor_, ask_.is_apart ? unused_among(nodes) : nodes, ask_.rest, 1, 1});
    }
    if (!chosen.empty()) take({chosen.front(), 1.0 * ask_.rest});
    return !chosen.empty();
  }

  Floor& floor_;
  const Ask& ask_;
  const Seating& seating_;
  Seats seats_;
};

/// A level's groups as the tree is walked, with the least free first among siblings.
std::vector<int> in_tree_order(const Floor& floor, Level level) {
  const FloorMap& map = floor.map();
  std::vector<int> groups(map.nodes_in[level].size());
  std::iota(groups.begin(), groups.end(), 0);
  for (const Level above : all_of<Level>()) {
    if (above < level || map.nodes_in[above].size() == 1) continue;
    std::vector<double> free;
    for (const std::vector<int>& nodes : map.nodes_in[above]) free.push_back(floor.free_among(nodes));
    std::ranges::stable_sort(groups, {}, [&](int group) {
      const int parent = map.group_of[above][map.nodes_in[level][group].front()];
      return std::pair(free[parent], parent);
    });
  }
  return groups;
}

/// A gang that outgrows its preferred level fills the emptiest groups first, ranked in tenths.
std::vector<std::vector<int>> spilling(const Floor& floor, std::span<const int> nodes, Level preferred) {
  const FloorMap& map = floor.map();
  std::vector<int> groups = in_tree_order(floor, preferred);
  std::erase_if(groups, [&](int group) {
    return !std::ranges::binary_search(nodes, map.nodes_in[preferred][group].front());
  });
  constexpr std::size_t tenths = 10;
  std::vector<std::size_t> run_of(map.nodes_in[preferred].size());
  for (std::size_t rank = 0; rank < groups.size(); ++rank)
    run_of[groups[rank]] = tenths - tenths * (rank + 1) / groups.size();
  std::vector<std::vector<int>> runs(tenths + 1);
  for (const int node : nodes) runs[run_of[map.group_of[preferred][node]]].push_back(node);
  return runs;
}

}  // namespace

Ask Ask::for_gpus(double gpus, int per_node) {
  if (gpus <= per_node) return {.each = gpus};
  const int whole = static_cast<int>(gpus);
  return {.parts = whole / per_node, .each = 1.0 * per_node, .rest = whole % per_node};
}

std::span<const Placer> placers() {
  static constexpr std::array table{Placer{"binpack", choose_fullest}, Placer{"spread", choose_emptiest},
                                    Placer{"tree", choose_leaves}, Placer{"block", choose_blocks, true}};
  return table;
}

Seats Seating::seat(Floor& floor, const Ask& ask) const {
  if (ask.gpus() > floor.free_gpus() + crumb) return {};
  const FloorMap& map = floor.map();
  Gang gang(floor, ask, *this);
  const Level nearest = std::min(ask.prefer, ask.within);
  if (nearest == Level::cluster || (nearest == Level::node && ask.parts == 1 && ask.rest == 0))
    return gang.among(map.nodes_in[Level::cluster]);
  for (const Level level : all_of<Level>()) {
    if (level < nearest || level > ask.within) continue;
    for (const int group : in_tree_order(floor, level)) {
      const std::vector<int>& nodes = map.nodes_in[level][group];
      if (ask.gpus() > floor.free_among(nodes) + crumb) continue;
      Seats seats = level == nearest ? gang.among({&nodes, 1}) : gang.among(spilling(floor, nodes, nearest));
      if (!seats.empty()) return seats;
    }
  }
  return {};
}

bool Seating::fits(Floor& floor, const Ask& ask) const {
  const Seats seats = seat(floor, ask);
  floor.release(seats);
  return !seats.empty();
}

}  // namespace trainsim::scheduling
