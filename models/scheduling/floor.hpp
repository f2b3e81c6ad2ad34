#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "models/reliability/fleet.hpp"

namespace trainsim::scheduling {
enum class Level { node, domain, leaf, pod, cluster };
}  // namespace trainsim::scheduling

template <>
inline constexpr auto trainsim::names_of<trainsim::scheduling::Level> = spelled("node", "domain", "leaf",
                                                                                "pod", "cluster");

namespace trainsim::scheduling {

/// Sums of fractions of a GPU are equal within this.
inline constexpr double crumb = 1e-6;

/// The nodes that jobs can have, and the groups that they form at each level.
struct FloorMap {
  std::vector<int> gpus;  ///< Of each node.
  PerEnum<Level, std::vector<int>> group_of;
  PerEnum<Level, std::vector<std::vector<int>>> nodes_in;
  int gpus_per_node = 0;  ///< The most.

  /// Groups must be numbered as they first appear.
  void add_node(int node_gpus, int domain, int leaf, int pod);
  int nodes() const { return static_cast<int>(gpus.size()); }
  int largest(Level level) const;
  bool has_racks() const { return std::ssize(nodes_in[Level::domain]) < nodes(); }
};

/// A node's leaf is that of its first NIC.
FloorMap map_floor(const Fleet& fleet, const std::vector<int>& gpus_of_node);

/// A job's GPUs on one node, or its fraction of one.
struct Seat {
  int node = 0;
  double gpus = 0;
  std::int64_t shared = absent;  ///< Which GPU, for a fraction.
  bool operator==(const Seat&) const = default;
};
using Seats = std::vector<Seat>;

/// Ascending, and each once.
std::vector<int> nodes_of(const Seats& seats);

/// What is free.
class Floor {
 public:
  explicit Floor(const FloorMap& map);

  const FloorMap& map() const { return *map_; }
  bool is_open(int node) const { return free_[node] >= 0; }
  /// Whole GPUs; negative on a closed node.
  int free(int node) const { return free_[node]; }
  /// With the room on shared GPUs.
  double free_gpus() const { return free_gpus_; }
  double free_among(std::span<const int> nodes) const;
  /// Of closed nodes, where no job holds them.
  double closed_gpus() const { return closed_gpus_; }

  /// On the fullest shared GPU that has room, if one has.
  std::optional<Seat> join_shared(std::span<const int> nodes, double share) const;
  std::int64_t new_shared() const { return shared_so_far_; }

  void take(const Seat& seat);
  void release(const Seat& seat);
  void take(const Seats& seats);
  void release(const Seats& seats);
  /// Jobs keep the seats that they have on a closed node.
  void set_open(int node, bool is_now_open);

 private:
  struct Shared {
    int node;
    std::int64_t id;
    double used;
  };
  static constexpr int closed = -(1 << 20);

  void change(int node, int whole, double gpus);
  std::vector<Shared>::iterator find(const Seat& seat);

  const FloorMap* map_;
  std::vector<int> free_;
  std::vector<Shared> shared_;
  std::int64_t shared_so_far_ = 0;
  double free_gpus_ = 0;
  double closed_gpus_ = 0;
};

}  // namespace trainsim::scheduling
