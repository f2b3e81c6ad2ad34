#pragma once

#include <deque>
#include <map>
#include <tuple>

#include "models/collectives/tuner.hpp"
#include "models/facility/platform.hpp"
#include "models/training/stream.hpp"
#include "sim/step/communicator.hpp"

namespace trainsim {

struct TierLoad {
  Bytes bytes;
  double peak_load = 0;  ///< The most of a link's usable bandwidth that is taken at any moment.
  double mean_load = 0;  ///< The busiest link's, over the whole time.
  double demand =
      0;         ///< What collectives at their ideal speed would ask of a link. Above 1, they are held back.
  Seconds cost;  ///< The step's wait for traffic that this tier held back.
  bool operator==(const TierLoad&) const = default;
};

/// As TierLoad, of one link between switches. Its demand is that of all its collectives at once.
struct LinkLoad {
  int link = 0;
  double mean_load = 0;
  double demand = 0;
};

struct NetworkUse {
  PerEnum<Tier, TierLoad> tiers;
  PerEnum<Role, PerEnum<Tier, Bytes>> bytes_by_role;
  /// The time of its calls, hidden or not, by the tier that held them back.
  PerEnum<Role, PerEnum<Tier, Seconds>> time_by_role;

  /// PCIe is worth a mention only where it is tighter than the NIC behind it.
  bool tells_of(Tier tier) const {
    if (tier == Tier::site) return tiers[tier].bytes > Bytes();
    return tier != Tier::pcie || tiers[tier].demand > tiers[Tier::nic].demand;
  }
  /// The most that is asked of a link between switches.
  double switch_demand() const {
    return std::max({tiers[Tier::spine].demand, tiers[Tier::core].demand, tiers[Tier::site].demand});
  }
  bool leaves_leaf(Role role) const { return crosses(role, Tier::spine) || crosses(role, Tier::site); }
  bool crosses(Role role, Tier tier) const { return tells_of(tier) && bytes_by_role[role][tier] > Bytes(); }
  bool operator==(const NetworkUse&) const = default;
};

/// How much a simulation may ask of SimGrid's solver. It is counted, and not timed, so that every machine
/// gives the same result.
struct Allowance {
  double effort;  ///< The constraints of all running flows, summed over every start of a flow.
  Seconds step;   ///< About how long the step is, to tell early that the effort will not last.
  bool operator==(const Allowance&) const = default;
};
struct PastAllowance : std::exception {};

/// A job's communicators and their flows over the fabric. Add and prepare them all, then start.
class Network {
 public:
  struct Options {
    std::uint64_t seed = 0;
    bool prune = true;
    double efficiency = 1;
    const Algorithm* forced = nullptr;
    std::optional<Tier> free_from{};  ///< This tier and those beyond it hold nothing back.
    std::optional<Allowance> allowance{};
  };

  Network(engine::Simulation& simulation, const Platform& platform, FabricState state,
          const Options& options);

  bool keep_to(const Sample::Choice& pods) { return traffic_.keep_to(pods); }

  /// The groups run side by side as one flow, with the algorithm that suits `shape`.
  Communicator& add(Role role, int stage, int members, std::vector<GroupLayout> groups,
                    const GroupShape& shape);
  const Call& prepare(Communicator& communicator, const Collective& collective, int count = 1,
                      Efficiency efficiency = {});
  /// Frees its groups, once it has been prepared for every kind of call.
  void seal(const Communicator& communicator) {
    plans_.at(&communicator).groups = std::vector<GroupLayout>();
  }
  Tuning tuning(const Communicator& communicator, const Collective& collective) const;

  /// Hands the constraints to SimGrid and starts each communicator's actor.
  void start();
  void close();

  /// Counts a call's bytes, whether or not it runs as a flow.
  void account(const Call& call, double share);
  NetworkUse use_over(Seconds time) const;
  std::vector<LinkLoad> link_loads(Seconds time) const;

  std::deque<Communicator>& communicators() { return communicators_; }

 private:
  struct Plan {
    std::vector<GroupLayout> groups;
    GroupShape shape;
    std::map<std::pair<Op, const Algorithm*>, int> flows{};
    std::map<std::tuple<Op, double, int, double>, Call> calls{};
  };
  struct Flow {
    Communicator* owner;
    RoutedCollective routed;
    double top_speed;
    int solver_index = 0;
    std::ptrdiff_t constraints = 0;
    Seconds work{};
    Bytes bytes{};
    PerEnum<Tier, double> on_watched_lane{};
    Seconds latency{};
    Seconds on_cables{};
    PerEnum<Tier, Seconds> crowded{};  ///< Lost to other flows.
  };

  int flow_for(Communicator& communicator, Op op, const Algorithm& algorithm);
  void introduce_rivals(const Constraints& constraints);
  void choose_watched_lanes();
  void transfer(const Call& call);
  static PerEnum<Tier, Seconds> time_by_tier(const Flow& flow, const PerEnum<Tier, double>& busiest);

  engine::Simulation& simulation_;
  Options options_;
  Interconnect interconnect_;
  Traffic traffic_;
  std::deque<Communicator> communicators_;
  std::map<const Communicator*, Plan> plans_;
  std::vector<Flow> flows_;
  /// What the running flows ask of each tier's watched lane, and the most that they ever did.
  PerEnum<Tier, double> asked_;
  PerEnum<Tier, double> most_asked_;
  std::ptrdiff_t running_constraints_ = 0;

  double effort_ = 0;
};

}  // namespace trainsim
