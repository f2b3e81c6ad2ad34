#pragma once

#include <boost/container/small_vector.hpp>
#include <string>
#include <vector>

#include "models/collectives/tuner.hpp"
#include "models/training/rank_groups.hpp"

namespace trainsim {

// A step as each rank's operations and what they wait for, as a Chakra trace has it.

struct GraphNode {
  enum class Kind : std::uint8_t { nothing, on_gpu, on_host, collective, send, receive };

  Kind kind = Kind::nothing;
  Role role = Role::replica;
  Collective collective{};
  float efficiency = 1;  ///< Of its bandwidth, against nccl-tests'.
  Seconds duration{};
  int others = 0;  ///< A collective's group, or the other end of a message.
  int tag = 0;
  /// A collective's turn in its group; or for a message, its partner among the other end's nodes.
  int match = absent;
  std::uint64_t id = 0;
  boost::container::small_vector<int, 2> after{};  ///< Earlier nodes of its rank.
};

struct RankGraph {
  std::string file;
  std::vector<GraphNode> nodes;

  /// For messages.
  std::string place_of(const GraphNode& node) const { return file + ": node " + std::to_string(node.id); }
};

struct StepGraph {
  std::vector<RankGraph> ranks;
  std::vector<RankGroup> groups;
  std::vector<int> tight_groups{};      ///< As a scenario's.
  bool has_recorded_durations = false;  ///< Of kernels, which then take as long on any GPU.
};

/// Puts each rank's nodes in an order in which they can run, low ids first, and pairs collectives and
/// messages up. Throws for a cycle, or for what has no partner.
void link_graph(StepGraph& graph);

/// A simulated step's operations. The ranks of a stage do the same, each in its own groups.
struct RecordedStep {
  Layout layout;
  std::vector<std::vector<GraphNode>> stages;
  std::vector<RankGroup> groups;             ///< The first has every rank.
  std::vector<PerEnum<Role, int>> group_of;  ///< For each rank.
  /// What traces call each rank. A replay fills one site after another, so across sites they follow the GPUs.
  std::vector<int> numbers{};

  int ranks() const { return layout.gpus(); }
  std::vector<GraphNode> nodes_of(int rank) const;
};

}  // namespace trainsim
