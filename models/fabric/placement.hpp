#pragma once

#include <cstdint>
#include <vector>

#include "models/fabric/fabric.hpp"

namespace trainsim {

enum class Placement { packed, fragmented, random };
template <>
inline constexpr auto names_of<Placement> = spelled("packed", "fragmented", "random");

struct PlacementRequest {
  int ranks = 0;
  Placement placement = Placement::packed;
  std::uint64_t seed = 0;
  int reserved_per_domain = 0;  ///< GPUs kept as spares.
  /// Runs of ranks that talk a lot. The largest that the cluster has room to keep inside domains is kept
  /// there.
  std::vector<int> tight_groups{};
  /// The axis that is cut between sites: how far apart its neighbours are in rank order, and its size.
  int site_stride = 1;
  int site_degree = 1;
};

/// In whole groups of this size, each inside an NVLink domain.
int usable_gpus(const Fabric& fabric, int reserved_per_domain, int group = 1);

/// Of these GPUs, that of each rank. Each site gets an equal run of the axis that is cut, and ranks that then
/// find their site full take what is left elsewhere.
std::vector<int> deal_to_sites(const Fabric& fabric, const std::vector<int>& gpus,
                               const PlacementRequest& request);

/// Of the runs of `group` ranks on these GPUs: the fewest of one run that are together in an NVLink domain.
int smallest_part(const Fabric& fabric, const std::vector<int>& gpus, int group);

/// The GPU of each rank, on as few sites as hold them. The cluster must have room.
std::vector<int> place_ranks(const Fabric& fabric, const PlacementRequest& request);

/// Appends `count` free GPUs, in runs of `group` that stay inside an NVLink domain for as long as any has
/// room.
std::vector<int> with_more_gpus(const Fabric& fabric, std::vector<int> gpus, int count, int group,
                                int reserved_per_domain);

}  // namespace trainsim
