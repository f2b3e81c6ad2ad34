#pragma once

#include <memory>
#include <span>
#include <vector>

#include "models/fabric/switch_routes.hpp"

namespace trainsim {

/// A lane is what traffic competes for: one direction of a link, or of one of its cables under ECMP.
struct LaneLoad {
  int lane;
  double amount;
};

struct RoutedTraffic {
  std::vector<LaneLoad> loads;
  PerEnum<Tier, double> sent;  ///< Into each tier, counted once for each crossing.
  Seconds longest_path;
};

/// Routes transfers between GPUs and adds up what each lane carries. Amounts are in any one unit.
class Traffic {
 public:
  Traffic(const Fabric& fabric, const NetworkSettings& settings, std::uint64_t seed,
          RouteLookup given_routes = {});

  const Fabric& fabric() const { return fabric_; }
  int lane_count() const { return static_cast<int>(link_of_lane_.size()); }
  const Link& link_of(int lane) const { return fabric_.links[link_of_lane_[lane]]; }
  Bandwidth line_rate(int lane) const { return link_of(lane).bandwidth / width(link_of(lane)); }

  void send(int source, int destination, double amount);
  /// The GPU sends `amount` to its NVSwitch and receives as much.
  void exchange_in_domain(int gpu, double amount);
  void all_to_all(std::span<const int> gpus, double amount_per_pair);
  /// Each GPU, all on one rail, sends `amount` and receives as much; every leaf passes on only the sum.
  void reduce_in_switches(std::span<const int> gpus, double amount);

  /// What was added since the last call.
  RoutedTraffic take();

 private:
  int width(const Link& link) const {
    return settings_.routing == Routing::ecmp && link.tier > Tier::nic ? link.cables : 1;
  }
  int first_lane(Hop hop) const;
  void add_to_lane(int lane, double amount);
  void add(Hop hop, double amount);
  void add_hashed(Hop hop, std::uint64_t hash, double amount);
  void note_latency(int source, int destination);
  int relay_for(int source, int rail) const;
  const Nic& nic_of(int gpu) const { return fabric_.nics[fabric_.gpus[gpu].nic]; }
  void over_nvlink(int source, int destination, double amount);
  void through_nic(int gpu, Direction direction, double amount);
  void between_leaves(int source, int destination, std::uint64_t connection, double amount);
  void spread_among_leaves(std::vector<LeafWeight> sources, std::vector<LeafWeight> destinations,
                           double amount);
  void all_to_one_rail(std::span<const int> by_domain, int rail, double amount);

  const Fabric& fabric_;
  NetworkSettings settings_;
  std::uint64_t seed_;
  RouteLookup given_routes_;
  std::unique_ptr<SwitchRoutes> switch_routes_;
  std::vector<int> first_lane_;
  std::vector<int> link_of_lane_;
  std::vector<double> carried_;
  std::vector<int> touched_;
  std::vector<Hop> path_;
  RoutedTraffic routed_;
};

}  // namespace trainsim
