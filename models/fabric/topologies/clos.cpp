#include "models/fabric/topologies/clos.hpp"

#include <algorithm>

namespace trainsim {
namespace {

/// A folded Clos network over some of the rails of a site's nodes. A pod's spines are one vertex, and so is
/// the core. Ports are counted on one leaf, or in one plane.
class Clos {
 public:
  Clos(const Blueprint& blueprint, int first_node, Fabric& fabric, int rails)
      : blueprint_(blueprint),
        fabric_(fabric),
        breakout_(fabric.breakout),
        first_node_(first_node),
        nodes_(blueprint.site_nodes()),
        rails_(rails) {}

  /// Returns the top switch.
  int wire(int first_rail, int rail_count, int nodes_per_leaf) {
    const int nodes_per_pod = pod_size(rail_count, nodes_per_leaf);
    std::vector<std::vector<Feeder>> pods(ceil_div(nodes_, nodes_per_pod));
    for (std::size_t pod = 0; pod < pods.size(); ++pod) {
      const int pod_start = static_cast<int>(pod) * nodes_per_pod;
      const int pod_end = std::min(nodes_, pod_start + nodes_per_pod);
      for (int start = pod_start; start < pod_end; start += nodes_per_leaf) {
        for (int rail = first_rail; rail < first_rail + rail_count; ++rail) {
          pods[pod].push_back(add_leaf(rail, start, std::min(pod_end, start + nodes_per_leaf)));
        }
      }
    }
    if (pods.size() == 1 && pods.front().size() == 1) return pods.front().front().index;
    std::vector<Feeder> spines;
    spines.reserve(pods.size());
    for (const auto& leaves : pods) spines.push_back(join_leaves(leaves, pods.front().front().ports));
    return spines.size() > 1 ? join_pods(spines) : spines.front().index;
  }

  /// Half of a leaf's ports, or fewer if its uplinks need more.
  int usual_leaf() const {
    const auto fits = [&](int nodes) {
      const double down = nodes * ports_per_node();
      return down + uplink_cables(down / blueprint_.oversubscription) * breakout_.uplink_ports <=
             blueprint_.switch_radix;
    };
    int nodes = std::max(1, blueprint_.switch_radix / 2 / ports_per_node());
    while (nodes > 1 && !fits(nodes)) --nodes;
    return blueprint_.nodes_per_leaf.value_or(nodes);
  }
  int ports_per_node() const { return ceil_div(blueprint_.node.nics, rails_); }

 private:
  /// A switch, and the NIC ports' worth of traffic that arrives from below.
  struct Feeder {
    int index;
    double ports;
  };

  int pod_size(int rail_count, int nodes_per_leaf) const {
    if (blueprint_.gpus_per_pod) return *blueprint_.gpus_per_pod / blueprint_.node.gpus;
    // A spine needs a port for every leaf; with a core above it, only half of its ports face down.
    const auto spine_ports = static_cast<int>(blueprint_.switch_radix / breakout_.uplink_ports);
    const int leaves_in_unit = rail_count * breakout_.leaves_in_plane();
    if (1.0 * ceil_div(nodes_, nodes_per_leaf) * leaves_in_unit <= spine_ports) return nodes_;
    return std::max(1, spine_ports / 2 / leaves_in_unit) * nodes_per_leaf;
  }

  int add_switch(const std::string& kind, int level) {
    return fabric_.add_switch(kind + std::to_string(fabric_.switches.size()), level);
  }

  Feeder add_leaf(int rail, int start, int end) {
    Feeder leaf{add_switch("leaf", 0), 0};
    for (int node = first_node_ + start; node < first_node_ + end; ++node) {
      for (int position = rail; position < blueprint_.node.nics; position += rails_) {
        Nic& nic = fabric_.nics[node * blueprint_.node.nics + position];
        nic.leaf = leaf.index;
        nic.rail = rail;
        ++leaf.ports;
      }
    }
    return leaf;
  }

  int uplink_cables(double ports) const {
    return static_cast<int>(std::ceil(ports / breakout_.uplink_ports - 1e-9));
  }

  /// The bandwidth keeps the exact ratio, even where it takes a fraction of the last cable.
  void add_uplinks(int lower, int upper, double ports, int sides) {
    fabric_.add_trunk(lower, upper, blueprint_.node.port_speed() * ports * sides,
                      sides * uplink_cables(ports));
  }

  /// A partly filled leaf is cabled like a full one.
  Feeder join_leaves(const std::vector<Feeder>& leaves, double full) {
    Feeder spines{add_switch("spine", 1), 0};
    for (const Feeder& leaf : leaves) {
      const double up = full / blueprint_.oversubscription;
      add_uplinks(leaf.index, spines.index, up, breakout_.ports);
      spines.ports += up * breakout_.leaves_in_plane();
    }
    return spines;
  }

  /// So is a partly filled pod, as far as its leaves can use that.
  int join_pods(const std::vector<Feeder>& pods) {
    const int core = add_switch("core", 2);
    for (const Feeder& pod : pods) {
      add_uplinks(pod.index, core, std::min(pod.ports, pods.front().ports / blueprint_.pod_oversubscription),
                  breakout_.planes);
    }
    return core;
  }

  const Blueprint& blueprint_;
  Fabric& fabric_;
  Breakout breakout_;
  int first_node_;
  int nodes_;
  int rails_;
};

}  // namespace

std::vector<int> wire_rail_optimized(const Blueprint& blueprint, int first_node, Fabric& fabric) {
  Clos clos(blueprint, first_node, fabric, blueprint.node.nics);
  return {clos.wire(0, blueprint.node.nics, clos.usual_leaf())};
}

std::vector<int> wire_top_of_rack(const Blueprint& blueprint, int first_node, Fabric& fabric) {
  Clos clos(blueprint, first_node, fabric, 1);
  return {clos.wire(0, 1, clos.usual_leaf())};
}

std::vector<int> wire_rail_only(const Blueprint& blueprint, int first_node, Fabric& fabric) {
  // Traffic changes rail only over NVLink, so every domain needs a NIC on every rail.
  const int domains_per_node = std::max(1, blueprint.node.gpus / blueprint.node.nvlink_domain);
  const int rails = blueprint.node.nics % domains_per_node == 0 ? blueprint.node.nics / domains_per_node : 1;
  Clos clos(blueprint, first_node, fabric, rails);
  const int nodes = blueprint.site_nodes();
  const bool one_switch_a_rail =
      !blueprint.nodes_per_leaf && nodes * clos.ports_per_node() <= blueprint.switch_radix;
  std::vector<int> tops(rails);
  for (int rail = 0; rail < rails; ++rail)
    tops[rail] = clos.wire(rail, 1, one_switch_a_rail ? nodes : clos.usual_leaf());
  return tops;
}

}  // namespace trainsim
