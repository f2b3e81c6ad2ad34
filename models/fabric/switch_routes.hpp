#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "models/fabric/state.hpp"

namespace trainsim {

enum class Direction { up, down };

struct Hop {
  int link;
  Direction direction;
};

struct LeafWeight {
  int leaf;
  double weight;
};

/// Shortest paths between leaves, over the trunks that work.
class SwitchRoutes {
 public:
  using Visitor = std::function<void(Hop, double amount)>;

  virtual ~SwitchRoutes() = default;

  /// Whether two leaves can have more than one path, taking a trunk's cables as one.
  virtual bool has_choices() const = 0;
  /// One path, chosen by `hash` where there are several.
  virtual void pick_path(int from, int to, std::uint64_t hash, std::vector<Hop>& path) = 0;

  /// Every source sends every destination the product of their weights, spread over all shortest paths.
  virtual void spread(std::span<const LeafWeight> sources, std::span<const LeafWeight> destinations,
                      const Visitor& visit) = 0;
};

/// Walks to the common ancestor where the switches form trees, as generated ones do, and searches otherwise.
std::unique_ptr<SwitchRoutes> make_switch_routes(const Fabric& fabric, const FabricState& state);

[[noreturn]] void throw_cut_in_two(const std::string& from, const std::string& to);

}  // namespace trainsim
