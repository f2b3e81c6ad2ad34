#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "models/fabric/lanes.hpp"
#include "models/fabric/sample.hpp"

namespace trainsim {

struct RoutedTraffic {
  std::vector<LaneLoad> loads;
  PerEnum<Tier, double> sent;  ///< Into each tier, counted once for each crossing.
  Seconds longest_path;
  /// The most, over the connections between sites, of their amount times their round trip.
  Seconds in_flight;
};

/// Under ECMP, whether a transfer's queue pairs are each given a cable, or all cables get their mean load.
enum class Hashing { drawn, averaged };

/// Routes transfers between GPUs and adds up what each lane carries. Amounts are in any one unit.
class Traffic {
 public:
  Traffic(const Fabric& fabric, const NetworkSettings& settings, FabricState state, std::uint64_t seed,
          RouteLookup given_routes = {});
  Traffic(const Traffic&) = delete;
  Traffic& operator=(const Traffic&) = delete;

  const Fabric& fabric() const { return fabric_; }
  const Lanes& lanes() const { return lanes_; }

  /// From now on, loads only the links of some pods, if the others are like them. Returns whether they are.
  bool keep_to(const Sample::Choice& pods);

  /// Returns the latency of its cables.
  Seconds send(int source, int destination, double amount, Hashing hashing = Hashing::drawn);
  /// The GPU sends `amount` to its NVSwitch and receives as much.
  void exchange_in_domain(int gpu, double amount);
  void all_to_all(std::span<const int> gpus, double amount_per_pair);
  /// Each GPU, all on one rail, sends `amount` and receives as much; every leaf passes on only the sum.
  void reduce_in_switches(std::span<const int> gpus, double amount);

  /// What was added since the last call.
  RoutedTraffic take();

 private:
  /// What an all-to-all puts on each hop that hashing divides.
  using HopTotals = std::map<std::pair<int, Direction>, double>;

  /// What one unit sent outside the sample adds.
  struct Likeness {
    PerEnum<Tier, double> sent;
    Seconds latency;
  };

  Seconds route(int source, int destination, double amount, Hashing hashing);
  const Nic& nic_of(int gpu) const { return fabric_.nics[fabric_.gpus[gpu].nic]; }
  int relay_for(int source, int rail) const;
  void count(Hop hop, double amount);
  void add(Hop hop, double amount);
  void over_nvlink(int source, int destination, double amount);
  void through_nic(int gpu, Direction direction, double amount);
  void check_is_connected(int gpu) const;
  Seconds trace(int source, int destination, double amount);
  Sides planes_between(int source, int destination) const;
  Seconds between_nics(int source, int destination, std::uint64_t connection, double amount, Hashing hashing);
  void pick_hashed_hops(int source, int destination, std::uint64_t hash, double amount);
  void hash_queue_pair(int port, bool stays_on_leaf, std::uint64_t hash, double amount);

  void check_planes_meet(std::span<const int> gpus);
  void all_to_one_rail(std::span<const int> by_domain, int rail, double amount, HopTotals& hashed);

  const Fabric& fabric_;
  NetworkSettings settings_;
  FabricState state_;
  std::uint64_t seed_;
  RouteLookup given_routes_;
  std::unique_ptr<SwitchRoutes> switch_routes_;
  Lanes lanes_;
  std::vector<Hop> path_;  ///< Between the leaves.
  std::vector<double> places_;
  RoutedTraffic routed_;
  std::optional<Sample> sample_;
  std::array<std::optional<Likeness>, Sample::relations> likenesses_;
};

}  // namespace trainsim
