#include "models/fabric/contention.hpp"

#include <algorithm>
#include <utility>

#include "models/random.hpp"

namespace trainsim {
namespace {

// The solver's cost grows with the lanes kept, so a job with many flows keeps fewer for each.
constexpr std::size_t fewest_lanes_per_flow = 6;
constexpr std::size_t lane_budget = 512;
constexpr int most_repeats = 512;
constexpr double negligible_share = 0.01;
constexpr double tolerance = 1e-6;

/// A lane that its flows could overfill.
struct Contested {
  std::span<int> flows;
  std::span<double> busy;
  float pressure = 0;  ///< Demand over capacity if every stream ran at its top speed.
};

/// Under ECMP there are millions, so they share their storage.
class ContestedLanes {
 public:
  ContestedLanes(std::span<const FlowDemand> flows, std::span<const double> top_speeds, int lane_count) {
    std::vector<Tally> tallies(lane_count);
    for (std::size_t flow = 0; flow < flows.size(); ++flow) {
      for (const LaneLoad& load : flows[flow].busy)
        tallies[load.lane].add(flows[flow].stream, static_cast<float>(load.amount * top_speeds[flow]));
    }
    std::size_t loads = 0;
    for (const Tally& tally : tallies) loads += tally.is_contested() ? tally.place : 0;
    flows_.resize(loads);
    busy_.resize(loads);
    for (int first = 0; Tally & tally : tallies) {
      if (!tally.is_contested()) continue;
      lanes.push_back({std::span(flows_).subspan(first, tally.place),
                       std::span(busy_).subspan(first, tally.place), tally.pressure});
      first += std::exchange(tally.place, first);
    }
    for (std::size_t flow = 0; flow < flows.size(); ++flow) {
      for (const LaneLoad& load : flows[flow].busy) {
        Tally& tally = tallies[load.lane];
        if (!tally.is_contested()) continue;
        flows_[tally.place] = static_cast<int>(flow);
        busy_[tally.place++] = load.amount;
      }
    }
  }

  std::vector<Contested> lanes;

 private:
  struct Tally {
    float pressure = 0;
    float of_last_stream = 0;
    int last_stream = absent;
    int place = 0;  ///< First the count of its loads, and then where the next is stored.

    void add(int stream, float share) {
      if (std::exchange(last_stream, stream) != stream) of_last_stream = 0;
      const float larger = std::max(of_last_stream, share);
      pressure += larger - std::exchange(of_last_stream, larger);
      ++place;
    }
    bool is_contested() const { return pressure >= 1.001F; }
  };

  std::vector<int> flows_;
  std::vector<double> busy_;
};

bool dominates(const Contested& stronger, const Contested& weaker) {
  std::size_t at = 0;
  for (std::size_t index = 0; index < weaker.flows.size(); ++index) {
    while (at < stronger.flows.size() && stronger.flows[at] < weaker.flows[index]) ++at;
    if (at == stronger.flows.size() || stronger.flows[at] != weaker.flows[index]) return false;
    if (stronger.busy[at] < weaker.busy[index] * (1 - tolerance)) return false;
  }
  return true;
}

/// Takes lanes from the most pressed down, so a lane that dominates another is met first.
std::vector<Contested> binding_lanes(std::vector<Contested> lanes, std::size_t flow_count, bool prune) {
  std::ranges::stable_sort(lanes, std::greater(), &Contested::pressure);
  const std::size_t lanes_kept_per_flow = std::max(fewest_lanes_per_flow, lane_budget / flow_count);
  std::vector<Contested> kept;
  std::vector<std::vector<std::size_t>> kept_for(flow_count);
  for (const Contested& lane : lanes) {
    const auto has_room = [&](int flow) { return kept_for[flow].size() < lanes_kept_per_flow; };
    if (prune && std::ranges::none_of(lane.flows, has_room)) continue;
    if (std::ranges::any_of(kept_for[lane.flows.front()],
                            [&](std::size_t other) { return dominates(kept[other], lane); }))
      continue;
    for (const int flow : lane.flows) kept_for[flow].push_back(kept.size());
    kept.push_back(lane);
  }
  return kept;
}

/// Rounding down means that a shared lane never slows a flow that is alone.
int repeats_of(double busy, double unit) { return static_cast<int>(busy / unit + tolerance); }

/// The load that one listing of the lane stands for: as large as is accurate, to keep routes short. A light
/// flow can be a fast one, so what rounding drops is weighed by the share of the lane that it could take.
double unit_load(const Contested& lane, const std::vector<double>& top_speeds) {
  const double largest = std::ranges::max(lane.busy);
  double best_unit = largest;
  double least_dropped = std::numeric_limits<double>::infinity();
  for (int parts = 1; parts <= most_repeats && least_dropped > negligible_share; ++parts) {
    const double unit = largest / parts;
    double dropped = 0;
    for (std::size_t index = 0; index < lane.flows.size(); ++index) {
      const double busy = lane.busy[index];
      dropped += (busy - unit * repeats_of(busy, unit)) * top_speeds[lane.flows[index]];
    }
    if (dropped < least_dropped) {
      least_dropped = dropped;
      best_unit = unit;
    }
  }
  return best_unit;
}

}  // namespace

double FlowDemand::top_speed() const {
  double busiest = std::max(windowed, 1e-9);
  for (const LaneLoad& load : busy) busiest = std::max(busiest, load.amount);
  return 1 / busiest;
}

Constraints find_constraints(std::span<const FlowDemand> flows, int lane_count, bool prune) {
  Constraints constraints;
  for (const FlowDemand& flow : flows) {
    constraints.routes.push_back({static_cast<int>(constraints.capacities.size())});
    constraints.capacities.push_back(flow.top_speed());
  }
  if (flows.size() < 2) return constraints;
  const std::vector<double> top_speeds = constraints.capacities;
  ContestedLanes contested(flows, top_speeds, lane_count);
  for (const Contested& lane : binding_lanes(std::move(contested.lanes), flows.size(), prune)) {
    const double unit = unit_load(lane, top_speeds);
    for (std::size_t index = 0; index < lane.flows.size(); ++index) {
      auto& route = constraints.routes[lane.flows[index]];
      route.insert(route.end(), repeats_of(lane.busy[index], unit),
                   static_cast<int>(constraints.capacities.size()));
    }
    constraints.capacities.push_back(1 / unit);
  }
  return constraints;
}

}  // namespace trainsim
