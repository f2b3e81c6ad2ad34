#pragma once

#include <bitset>
#include <boost/unordered_map.hpp>

#include "models/fabric/switch_routes.hpp"

namespace trainsim {

/// A lane is what traffic competes for: one direction of a link, or of one of its cables under ECMP.
struct LaneLoad {
  int lane;
  double amount;
};

inline constexpr int most_ports = 64;
/// Some of a NIC's ports, or of the planes.
using Sides = std::bitset<most_ports>;

/// A fabric's lanes in its present state, and what each has been given to carry.
class Lanes {
 public:
  Lanes(const Fabric& fabric, const NetworkSettings& settings, const FabricState& state);

  int count() const { return static_cast<int>(link_of_lane_.size()); }
  int link_index(int lane) const { return link_of_lane_[lane]; }
  Tier tier_of(int lane) const { return tier_of_lane_[lane]; }
  /// What the job can have of it, before any protocol's overhead.
  Bandwidth line_rate(int lane) const;
  /// A link's lanes in each direction.
  int width(int link) const { return (first_lane_[link + 1] - first_lane_[link]) / 2; }
  bool is_alive(Cable cable) const { return state_.speed(cable) > 0; }
  /// Those in which the link has a live cable.
  Sides planes_of(int link) const;

  /// To one cable, or to the whole link if that is one lane.
  void add(Hop hop, int cable, double amount);
  /// To the cable at each of these places, from 0 to 1, along a healthy link.
  void add_at(Hop hop, std::span<const double> places, double amount);
  /// Evenly, over the live cables.
  void spread(Hop hop, double amount);
  /// As hashing would leave `pairs` equal queue pairs: a binomial draw on each live cable.
  void scatter(Hop hop, double amount, double pairs, std::uint64_t seed);

  /// What was added since the last call.
  std::vector<LaneLoad> take();

 private:
  void spread_totals();
  const Fabric& fabric_;
  const FabricState& state_;
  bool is_hashed_;
  bool is_sprayed_;
  double between_switches_;
  std::vector<int> first_lane_;
  std::vector<int> link_of_lane_;
  std::vector<Tier> tier_of_lane_;
  std::vector<double> carried_;
  std::vector<int> touched_;
  /// For each link and direction. A trunk has thousands of cables, so they are visited once, at the end.
  boost::unordered_map<std::pair<int, Direction>, double> to_spread_;
};

}  // namespace trainsim
