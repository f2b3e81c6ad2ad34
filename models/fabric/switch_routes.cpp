#include "models/fabric/switch_routes.hpp"

#include <algorithm>
#include <utility>

#include "models/input_error.hpp"
#include "models/random.hpp"

namespace trainsim {
namespace {

/// For each top switch, its trunk to each other site's.
using Peers = std::map<int, std::map<int, Hop>>;

[[noreturn]] void throw_unreachable(const Fabric& fabric, int from, int to) {
  const auto named = [&](int vertex) {
    return fmt::format("{} (router {})", place_of_switch(fabric, vertex), fabric.switches[vertex].name);
  };
  throw_cut_in_two(named(from), named(to));
}

/// Trees, whose roots may be joined to each other.
class TreeRoutes : public SwitchRoutes {
 public:
  TreeRoutes(const Fabric& fabric, std::vector<const Trunk*> uplinks, Peers peers)
      : fabric_(fabric), uplinks_(std::move(uplinks)), peers_(std::move(peers)), below_(uplinks_.size()) {}

  bool has_choices() const override { return false; }

  void pick_path(int from, int to, std::uint64_t /*hash*/, std::vector<Hop>& path) override {
    path.clear();
    for (int left = from, right = to; left != right;) {
      if (uplinks_[left] == nullptr && uplinks_[right] == nullptr)
        return path.push_back(between_roots(left, right));
      const bool climb_left =
          uplinks_[right] == nullptr ||
          (uplinks_[left] != nullptr && fabric_.switches[left].level <= fabric_.switches[right].level);
      int& end = climb_left ? left : right;
      path.push_back({uplinks_[end]->link, climb_left ? Direction::up : Direction::down});
      end = uplinks_[end]->upper;
    }
  }

  void spread(std::span<const LeafWeight> sources, std::span<const LeafWeight> destinations,
              const Visitor& visit) override {
    const double sent = add_to_ancestors(sources, &Subtree::sources);
    const double received = add_to_ancestors(destinations, &Subtree::destinations);
    roots_.clear();
    for (const int index : touched_) {
      const Subtree subtree = std::exchange(below_[index], {});
      const double leaving = subtree.sources * (received - subtree.destinations);
      const double entering = subtree.destinations * (sent - subtree.sources);
      if (uplinks_[index] == nullptr) {
        roots_.emplace_back(index, subtree);
        continue;
      }
      if (leaving != 0) visit({uplinks_[index]->link, Direction::up}, leaving);
      if (entering != 0) visit({uplinks_[index]->link, Direction::down}, entering);
    }
    touched_.clear();
    for (const auto& [from, senders] : roots_) {
      for (const auto& [to, receivers] : roots_) {
        if (const double pairs = senders.sources * receivers.destinations; from != to && pairs != 0)
          visit(between_roots(from, to), pairs);
      }
    }
  }

 private:
  struct Subtree {
    double sources = 0;
    double destinations = 0;
  };

  Hop between_roots(int from, int to) {
    const auto found = peers_[from].find(to);
    if (found == peers_[from].end()) throw_unreachable(fabric_, from, to);
    return found->second;
  }

  double add_to_ancestors(std::span<const LeafWeight> leaves, double Subtree::*field) {
    double total = 0;
    for (const LeafWeight& each : leaves) {
      total += each.weight;
      for (int index = each.leaf; index != absent;
           index = uplinks_[index] != nullptr ? uplinks_[index]->upper : absent) {
        if (below_[index].sources == 0 && below_[index].destinations == 0) touched_.push_back(index);
        below_[index].*field += each.weight;
      }
    }
    return total;
  }

  const Fabric& fabric_;
  std::vector<const Trunk*> uplinks_;
  Peers peers_;
  std::vector<Subtree> below_;
  std::vector<int> touched_;
  std::vector<std::pair<int, Subtree>> roots_;
};

class MeshRoutes : public SwitchRoutes {
 public:
  MeshRoutes(const Fabric& fabric, const FabricState& state)
      : fabric_(fabric),
        edges_(fabric.switches.size()),
        fields_(fabric.switches.size()),
        waiting_(fabric.switches.size()) {
    for (const Trunk& trunk : fabric.trunks) {
      const Link left = state.working(fabric, trunk.link);
      if (left.cables == 0) continue;
      edges_[trunk.lower].push_back({trunk.upper, {trunk.link, Direction::up}, left.cables, left.bandwidth});
      edges_[trunk.upper].push_back(
          {trunk.lower, {trunk.link, Direction::down}, left.cables, left.bandwidth});
    }
  }

  bool has_choices() const override { return true; }

  void pick_path(int from, int to, std::uint64_t hash, std::vector<Hop>& path) override {
    const Field& field = field_of(to);
    if (field[from].hops == absent) throw_unreachable(fabric_, from, to);
    path.clear();
    while (from != to) {
      // A hash treats every cable alike, whatever lies behind it.
      const Edge* chosen = nullptr;
      std::uint64_t cables = 0;
      for (const Edge& edge : edges_[from]) {
        if (field[edge.to].hops >= field[from].hops) continue;
        const std::uint64_t here = edge.cables;
        cables += here;
        if (mix(hash, edge.hop.link) % cables < here) chosen = &edge;
      }
      path.push_back(chosen->hop);
      from = chosen->to;
    }
  }

  void spread(std::span<const LeafWeight> sources, std::span<const LeafWeight> destinations,
              const Visitor& visit) override {
    for (const LeafWeight& destination : destinations) {
      const Field& field = field_of(destination.leaf);
      std::vector<std::vector<int>> by_distance;
      const auto arrive = [&](int index, double amount) {
        const std::size_t hops = field[index].hops;
        if (hops == 0) return;
        by_distance.resize(std::max(by_distance.size(), hops + 1));
        if (waiting_[index] == 0) by_distance[hops].push_back(index);
        waiting_[index] += amount;
      };
      for (const LeafWeight& source : sources) {
        if (field[source.leaf].hops == absent) throw_unreachable(fabric_, source.leaf, destination.leaf);
        arrive(source.leaf, source.weight * destination.weight);
      }
      for (; !by_distance.empty(); by_distance.pop_back()) {
        for (const int index : by_distance.back()) {
          const double amount = std::exchange(waiting_[index], 0);
          for (const Edge& edge : edges_[index]) {
            if (field[edge.to].hops >= field[index].hops) continue;
            const double share = amount * (width(field, edge, edge.to) / field[index].width);
            visit(edge.hop, share);
            arrive(edge.to, share);
          }
        }
      }
    }
  }

 private:
  struct Edge {
    int to;
    Hop hop;
    int cables;
    Bandwidth bandwidth;
  };
  /// How far a switch is from a destination, and how much its shortest paths can carry there.
  struct Approach {
    int hops = absent;
    Bandwidth width;
  };
  using Field = std::vector<Approach>;

  static Bandwidth width(const Field& field, const Edge& edge, int next) {
    return std::min(edge.bandwidth, field[next].width);
  }

  const Field& field_of(int destination) {
    Field& field = fields_[destination];
    if (!field.empty()) return field;
    field.resize(edges_.size());
    field[destination] = {0, Bandwidth(std::numeric_limits<double>::infinity())};
    std::vector<int> reached{destination};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const int nearer = reached[next];
      for (const Edge& edge : edges_[nearer]) {
        if (field[edge.to].hops == absent) {
          field[edge.to].hops = field[nearer].hops + 1;
          reached.push_back(edge.to);
        }
        if (field[edge.to].hops == field[nearer].hops + 1) field[edge.to].width += width(field, edge, nearer);
      }
    }
    return field;
  }

  const Fabric& fabric_;
  std::vector<std::vector<Edge>> edges_;
  std::vector<Field> fields_;
  std::vector<double> waiting_;
};

/// Whether no path between two roots has to pass a third.
bool are_all_direct(const Peers& peers, const std::vector<const Trunk*>& uplinks) {
  for (const auto& [root, others] : peers) {
    for (const auto& peer : others) {
      for (const auto& next : peers.at(peer.first)) {
        if (uplinks[root] != nullptr || (next.first != root && !others.contains(next.first))) return false;
      }
    }
  }
  return true;
}

}  // namespace

std::unique_ptr<SwitchRoutes> make_switch_routes(const Fabric& fabric, const FabricState& state) {
  std::vector<const Trunk*> uplinks(fabric.switches.size());
  Peers peers;
  bool is_forest = true;
  for (const Trunk& trunk : fabric.trunks) {
    if (state.working(fabric, trunk.link).cables == 0) continue;
    if (fabric.links[trunk.link].tier == Tier::site) {
      is_forest = is_forest && !peers[trunk.lower].contains(trunk.upper);
      peers[trunk.lower][trunk.upper] = {trunk.link, Direction::up};
      peers[trunk.upper][trunk.lower] = {trunk.link, Direction::down};
      continue;
    }
    const bool climbs = fabric.switches[trunk.lower].level < fabric.switches[trunk.upper].level;
    is_forest = is_forest && climbs && uplinks[trunk.lower] == nullptr;
    uplinks[trunk.lower] = &trunk;
  }
  if (!is_forest || !are_all_direct(peers, uplinks)) return std::make_unique<MeshRoutes>(fabric, state);
  return std::make_unique<TreeRoutes>(fabric, std::move(uplinks), std::move(peers));
}

void throw_cut_in_two(const std::string& from, const std::string& to) {
  throw InputError(
      "platform: the job is cut in two: there is no path from {} to {}. Mend what fabric.degraded_links or "
      "degraded_switches say is dead. In an XML platform, join the switches or give every node a NIC on "
      "every rail.",
      from, to);
}

}  // namespace trainsim
