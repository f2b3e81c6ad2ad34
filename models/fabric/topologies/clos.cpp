#include "models/fabric/topologies/clos.hpp"

#include <algorithm>

namespace trainsim {
namespace {

/// A folded Clos network over some of each node's rails. A pod's spines are one vertex, and so is the core.
class Clos {
 public:
  Clos(const Blueprint& blueprint, Fabric& fabric, int rails)
      : blueprint_(blueprint), fabric_(fabric), rails_(rails) {}

  void wire(int first_rail, int rail_count, int nodes_per_leaf) {
    const int units = ceil_div(blueprint_.nodes, nodes_per_leaf);
    const int nodes_per_pod = pod_size(rail_count, nodes_per_leaf);
    std::vector<std::vector<Feeder>> pods(ceil_div(blueprint_.nodes, nodes_per_pod));
    for (std::size_t pod = 0; pod < pods.size(); ++pod) {
      const int pod_start = static_cast<int>(pod) * nodes_per_pod;
      const int pod_end = std::min(blueprint_.nodes, pod_start + nodes_per_pod);
      for (int start = pod_start; start < pod_end; start += nodes_per_leaf) {
        for (int rail = first_rail; rail < first_rail + rail_count; ++rail) {
          pods[pod].push_back(add_leaf(rail, start, std::min(pod_end, start + nodes_per_leaf)));
        }
      }
    }
    if (units * rail_count == 1 && pods.size() == 1) return;
    std::vector<Feeder> spines;
    spines.reserve(pods.size());
    for (const auto& leaves : pods) spines.push_back(join(leaves, "spine", blueprint_.oversubscription));
    if (spines.size() > 1) join(spines, "core", blueprint_.pod_oversubscription);
  }

  int half_full_leaf() const {
    return blueprint_.nodes_per_leaf.value_or(std::max(1, blueprint_.switch_radix / 2 / ports_per_node()));
  }
  int ports_per_node() const { return ceil_div(blueprint_.node.nics, rails_); }

 private:
  /// A switch, and the NIC-speed ports' worth of traffic that arrives from below.
  struct Feeder {
    int index;
    double ports;
  };

  int pod_size(int rail_count, int nodes_per_leaf) const {
    if (blueprint_.gpus_per_pod) return *blueprint_.gpus_per_pod / blueprint_.node.gpus;
    // A spine needs a port for every leaf; with a core above it, only half of its ports face down.
    if (ceil_div(blueprint_.nodes, nodes_per_leaf) * rail_count <= blueprint_.switch_radix)
      return blueprint_.nodes;
    return std::max(1, blueprint_.switch_radix / 2 / rail_count) * nodes_per_leaf;
  }

  int add_switch(const std::string& kind, int level) {
    return fabric_.add_switch(kind + std::to_string(fabric_.switches.size()), level);
  }

  Feeder add_leaf(int rail, int first_node, int end_node) {
    Feeder leaf{add_switch("leaf", 0), 0};
    for (int node = first_node; node < end_node; ++node) {
      for (int position = rail; position < blueprint_.node.nics; position += rails_) {
        Nic& nic = fabric_.nics[node * blueprint_.node.nics + position];
        nic.leaf = leaf.index;
        nic.rail = rail;
        ++leaf.ports;
      }
    }
    return leaf;
  }

  Feeder join(const std::vector<Feeder>& below, const std::string& kind, double oversubscription) {
    Feeder above{add_switch(kind, fabric_.switches[below.front().index].level + 1), 0};
    for (const Feeder& feeder : below) {
      // The bandwidth keeps the exact ratio, even where it takes a fraction of the last cable.
      const double uplinks = feeder.ports / oversubscription;
      fabric_.add_trunk(feeder.index, above.index, blueprint_.node.nic_bandwidth * uplinks,
                        static_cast<int>(std::ceil(uplinks - 1e-9)));
      above.ports += uplinks;
    }
    return above;
  }

  const Blueprint& blueprint_;
  Fabric& fabric_;
  int rails_;
};

}  // namespace

void wire_rail_optimized(const Blueprint& blueprint, Fabric& fabric) {
  Clos clos(blueprint, fabric, blueprint.node.nics);
  clos.wire(0, blueprint.node.nics, clos.half_full_leaf());
}

void wire_top_of_rack(const Blueprint& blueprint, Fabric& fabric) {
  Clos clos(blueprint, fabric, 1);
  clos.wire(0, 1, clos.half_full_leaf());
}

void wire_rail_only(const Blueprint& blueprint, Fabric& fabric) {
  // Traffic changes rail only over NVLink, so every domain needs a NIC on every rail.
  const int domains_per_node = std::max(1, blueprint.node.gpus / blueprint.node.nvlink_domain);
  const int rails = blueprint.node.nics % domains_per_node == 0 ? blueprint.node.nics / domains_per_node : 1;
  Clos clos(blueprint, fabric, rails);
  const bool one_switch_a_rail =
      !blueprint.nodes_per_leaf && blueprint.nodes * clos.ports_per_node() <= blueprint.switch_radix;
  for (int rail = 0; rail < rails; ++rail)
    clos.wire(rail, 1, one_switch_a_rail ? blueprint.nodes : clos.half_full_leaf());
}

}  // namespace trainsim
