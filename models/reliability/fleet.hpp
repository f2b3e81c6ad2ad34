#pragma once

#include "models/fabric/state.hpp"

namespace trainsim {

/// What a rate is counted for, and what one fault takes out. A GPU's fault takes its node. A rack is an
/// NVLink domain of several nodes.
enum class Scope { gpu, node, domain, rack, leaf, pod, job, cable, fabric_switch };
template <>
inline constexpr auto names_of<Scope> = spelled("gpu", "node", "domain", "rack", "leaf", "pod", "job",
                                                "cable", "switch");

/// The kinds of cable and switch.
enum class FabricPart { nic_cable, spine_cable, core_cable, site_cable, leaf, spine, core };
template <>
inline constexpr auto names_of<FabricPart> = spelled("nic cable", "spine cable", "core cable", "site cable",
                                                     "leaf", "spine", "core");

struct PartsInUse {
  double count = 0;
  bool is_vital = false;  ///< Without one of them, the job is cut in two.
  double carries = 1;     ///< One part's share of the cables up from the NIC or switch below it.
};

/// The job's share of the cluster, as faults see it. Nodes are numbered within the job.
struct Fleet {
  int gpus = 0;
  int gpus_per_node = 8;
  PerEnum<Scope, std::vector<std::vector<int>>> nodes_of;  ///< For domains, leaves and pods.
  std::vector<int> domain_of_node;
  /// Nodes that the job leaves idle: in each of its domains, and then in each of the others.
  std::vector<int> idle_in_domain;
  int nodes_in_domain = 1;  ///< A full one.
  PerEnum<FabricPart, PartsInUse> parts;

  int nodes() const { return static_cast<int>(domain_of_node.size()); }
  /// Not of cables or switches.
  int count(Scope scope) const;

  /// Calls `visit` with each of the job's nodes that a fault of this scope hits.
  template <class Visit>
  void for_each_node(Scope scope, int unit, Visit visit) const {
    if (scope == Scope::job) {
      for (int node = 0; node < nodes(); ++node) visit(node);
    } else if (scope <= Scope::node) {
      visit(unit);
    } else {
      for (const int node : nodes_of[scope][unit]) visit(node);
    }
  }
};

/// Leaves `parts` empty.
Fleet describe_fleet(const Fabric& fabric, const std::vector<int>& gpus);

}  // namespace trainsim
