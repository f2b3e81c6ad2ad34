#pragma once

#include "models/scheduling/floor.hpp"

namespace trainsim::scheduling {

/// What a job asks for: a gang of parts that each fit a node.
struct Ask {
  int parts = 1;
  double each = 1;  ///< GPUs; below 1, a fraction of one.
  int rest = 0;     ///< In one more, smaller part.
  Level within = Level::cluster;
  Level prefer = Level::cluster;
  int segment = 0;        ///< Parts that must share a block.
  bool is_apart = false;  ///< No two parts share a node.

  /// In parts of at most `per_node` GPUs.
  static Ask for_gpus(double gpus, int per_node);
  double gpus() const { return parts * each + rest; }
  auto operator<=>(const Ask&) const = default;
};

struct NodeChoice {
  const Floor& floor;
  std::span<const int> among;  ///< Ascending.
  int each;
  int parts;
  int largest_block;
  bool is_apart = false;  ///< One part on a node.
};

struct Placer {
  std::string_view name;
  /// A node for each part, or for fewer if there is no room.
  std::vector<int> (*choose)(const NodeChoice&);
  bool minds_blocks = false;
};

std::span<const Placer> placers();

struct Seating {
  const Placer* placer = placers().data();
  int largest_block = 1;  ///< In base blocks.

  /// Takes the seats. If the whole gang does not fit, it takes none and returns none.
  Seats seat(Floor& floor, const Ask& ask) const;
  /// Leaves the floor as it was.
  bool fits(Floor& floor, const Ask& ask) const;
};

}  // namespace trainsim::scheduling
