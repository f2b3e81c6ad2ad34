#pragma once

#include "models/reliability/fleet.hpp"

namespace trainsim {

struct Spares {
  enum class Kind { unlimited, nodes, share, placed };
  Kind kind = Kind::unlimited;
  double amount = 0;
  int per_domain = 0;  ///< These two if they are placed.
  int domains = 0;

  /// Of nodes. Empty if unlimited.
  std::optional<int> count(const Fleet& fleet) const;
};

/// Where a job's spares are, idle nodes included, and so what they can stand in for. A *berth* is room for
/// one group of nodes that must share an NVLink domain. A group moves to one when its own domain has no
/// spare.
struct SpareStock {
  int group = 1;             ///< Nodes.
  std::vector<int> at_home;  ///< For each of the job's domains: the spares that serve only it. Or empty.
  int berths = 0;
  int idle_nodes = 0;
  int added_nodes = 0;  ///< Beyond the platform.
  int idle_berths = 0;
  int idle_domains = 0;
  int nodes_in_domain = 1;

  SpareStock() = default;
  SpareStock(const Spares& spares, const Fleet& fleet, int group_nodes);

  int nodes() const { return idle_nodes + added_nodes; }
  bool minds_places() const { return !at_home.empty(); }
  /// The number for `spares.domains` that would give this many berths; 0 if the idle nodes do.
  int domains_for(int wanted_berths) const;
  /// The number for `spares` that would have done, with this many nodes down and berths wanted.
  int nodes_for(int nodes_down, int wanted_berths) const;
};

/// The share of the time that no more nodes are down than can be done without, if they fail independently.
/// Above 0.
double share_of_time_covered(double mean_nodes_down, double dispensable);

/// Counts the nodes that are down, and the berths that those call for.
class Shortfall {
 public:
  Shortfall(const SpareStock& stock, const Fleet& fleet)
      : stock_(stock), fleet_(fleet), down_in_domain_(stock.at_home.size()) {}

  void change(int node, int by);
  int nodes_down() const { return nodes_down_; }
  int berths() const { return berths_; }

 private:
  const SpareStock& stock_;
  const Fleet& fleet_;
  std::vector<int> down_in_domain_;
  int nodes_down_ = 0;
  int berths_ = 0;
};

}  // namespace trainsim
