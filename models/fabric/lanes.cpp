#include "models/fabric/lanes.hpp"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <utility>

#include "models/random.hpp"

namespace trainsim {
namespace {

/// Ultra Ethernet's congestion control leaves 4 to 16% of a full uplink unused when it sprays (htsim).
constexpr double sprayed_share = 0.92;
/// A spraying NIC learns of a slow cable only by overloading it, so that costs this many times what it lacks,
/// up to all of it. Set from one case of htsim.
constexpr double cost_of_learning = 2;

/// Past this many cables, the fullest of one healthy plane is as full as that of any, and stands for all.
constexpr std::int64_t most_hashed_cables = 1 << 18;

}  // namespace

Lanes::Lanes(const Fabric& fabric, const NetworkSettings& settings, const FabricState& state)
    : fabric_(fabric),
      state_(state),
      is_hashed_(settings.routing == Routing::ecmp),
      is_sprayed_(settings.transport == Transport::uec && !is_hashed_),
      between_switches_((1 - state.background_load) * (is_sprayed_ ? sprayed_share : 1)) {
  std::int64_t cables = 0;
  for (const Trunk& trunk : fabric.trunks) cables += fabric.links[trunk.link].cables;
  const int folded_planes = cables > most_hashed_cables && state.is_healthy() ? fabric.breakout.planes : 1;
  first_lane_.reserve(fabric.links.size() + 1);
  first_lane_.push_back(0);
  for (int link = 0; link < std::ssize(fabric.links); ++link) {
    const Tier tier = fabric.links[link].tier;
    // A NIC loads its planes evenly. Only two leaves in one plane, or a bad cable, make its ports differ.
    const bool has_uneven_ports = tier == Tier::nic && fabric.breakout.ports > 1 &&
                                  (fabric.breakout.leaves_in_plane() > 1 || state.is_degraded(link));
    int lanes = is_hashed_ && (tier > Tier::nic || has_uneven_ports) ? fabric.links[link].cables : 1;
    if (tier != Tier::site && lanes > folded_planes) lanes /= folded_planes;
    first_lane_.push_back(first_lane_.back() + 2 * lanes);
  }
  link_of_lane_.reserve(first_lane_.back());
  tier_of_lane_.reserve(first_lane_.back());
  for (int link = 0; link < std::ssize(fabric.links); ++link) {
    link_of_lane_.resize(first_lane_[link + 1], link);
    tier_of_lane_.resize(first_lane_[link + 1], fabric.links[link].tier);
  }
  carried_.resize(link_of_lane_.size());
}

Bandwidth Lanes::line_rate(int lane) const {
  const int index = link_of_lane_[lane];
  const Link& link = fabric_.links[index];
  double share = link.tier > Tier::nic ? between_switches_ : 1;
  if (const auto left = state_.left_by_neighbours.find(index); left != state_.left_by_neighbours.end())
    share *= left->second;
  const int lanes = width(index);
  const Bandwidth rating = link.bandwidth * share / (lanes > 1 ? link.cables : 1);
  if (!state_.is_degraded(index)) return rating;
  if (lanes > 1) return rating * state_.speed({index, (lane - first_lane_[index]) % lanes});
  if (!is_sprayed_ || link.tier <= Tier::nic) return state_.working(fabric_, index).bandwidth * share;
  double kept = 0;
  double slowest = 1;
  for (int cable = 0; cable < link.cables; ++cable) {
    const double speed = state_.speed({index, cable});
    kept += std::max(0.0, 1 - cost_of_learning * (1 - speed));
    slowest = speed > 0 ? std::min(slowest, speed) : slowest;
  }
  // It can do no worse than to load all live cables alike.
  return rating * std::max(kept, slowest * state_.working(fabric_, index).cables) / link.cables;
}

Sides Lanes::planes_of(int link) const {
  const int planes = fabric_.breakout.planes;
  const int cables = fabric_.links[link].cables;
  if (!state_.is_degraded(link) || fabric_.links[link].tier == Tier::site)
    return ~Sides() >> (most_ports - planes);
  Sides alive;
  for (int cable = 0; cable < cables; ++cable) {
    if (is_alive({link, cable})) alive.set(cable / (cables / planes));
  }
  return alive;
}

void Lanes::add(Hop hop, int cable, double amount) {
  const Sharing sharing = fabric_.links[hop.link].sharing;
  const int lanes = width(hop.link);
  if (lanes > 1 && cable >= lanes) return;
  const int lane = first_lane_[hop.link] + (lanes > 1 ? cable : 0) +
                   (hop.direction == Direction::down && sharing != Sharing::shared ? lanes : 0);
  if (carried_[lane] == 0) touched_.push_back(lane);
  carried_[lane] = sharing == Sharing::fat_pipe ? std::max(carried_[lane], amount) : carried_[lane] + amount;
}

void Lanes::add_at(Hop hop, std::span<const double> places, double amount) {
  const Link& link = fabric_.links[hop.link];
  const int lanes = width(hop.link);
  if (link.sharing != Sharing::split_duplex || lanes != link.cables) {
    for (const double place : places) add(hop, static_cast<int>(place * link.cables), amount);
    return;
  }
  const int first = first_lane_[hop.link] + (hop.direction == Direction::down ? lanes : 0);
  for (const double place : places) {
    const int lane = first + static_cast<int>(place * lanes);
    if (carried_[lane] == 0) touched_.push_back(lane);
    carried_[lane] += amount;
  }
}

void Lanes::spread(Hop hop, double amount) {
  if (width(hop.link) == 1) return add(hop, 0, amount);
  double& total = to_spread_[{hop.link, hop.direction}];
  total = fabric_.links[hop.link].sharing == Sharing::fat_pipe ? std::max(total, amount) : total + amount;
}

void Lanes::spread_totals() {
  for (const auto& [key, total] : to_spread_) {
    const Hop hop{key.first, key.second};
    const int live = state_.working(fabric_, hop.link).cables;
    for (int cable = 0; cable < width(hop.link); ++cable) {
      if (is_alive({hop.link, cable})) add(hop, cable, total / live);
    }
  }
  to_spread_.clear();
}

void Lanes::scatter(Hop hop, double amount, double pairs, std::uint64_t seed) {
  const double live = state_.working(fabric_, hop.link).cables;
  // The planes get equal shares, so chance divides only each plane's.
  const double choices = std::max(1.0, live / fabric_.breakout.planes);
  boost::random::normal_distribution<double> share(1, std::sqrt((1 - 1 / choices) * live / pairs));
  RandomStream random(mix(mix(seed, hop.link), static_cast<int>(hop.direction)));
  for (int cable = 0; cable < width(hop.link); ++cable) {
    if (is_alive({hop.link, cable})) add(hop, cable, std::max(0.0, share(random)) * amount / live);
  }
}

std::vector<LaneLoad> Lanes::take() {
  constexpr double rounding_residue = 1e-13;
  spread_totals();
  std::vector<LaneLoad> loads;
  loads.reserve(touched_.size());
  for (const int lane : touched_) {
    const double amount = std::exchange(carried_[lane], 0);
    if (amount > rounding_residue) loads.push_back({lane, amount});
  }
  touched_.clear();
  return loads;
}

}  // namespace trainsim
