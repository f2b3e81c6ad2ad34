#include "sim/step/network.hpp"

#include <set>

#include "models/input_error.hpp"

namespace trainsim {

Network::Network(engine::Simulation& simulation, const Platform& platform, FabricState state,
                 const Options& options)
    : simulation_(simulation),
      options_(options),
      interconnect_(describe_interconnect(platform.gpu, platform.network, platform.fabric)),
      traffic_(platform.fabric, platform.network, std::move(state), options.seed, simulation.stock_routes()) {
}

Communicator& Network::add(Role role, int stage, int members, std::vector<GroupLayout> groups,
                           const GroupShape& shape) {
  Communicator& communicator = communicators_.emplace_back(role, stage, members, !shape.crosses_network());
  plans_.emplace(&communicator, Plan{std::move(groups), shape});
  return communicator;
}

Tuning Network::tuning(const Communicator& communicator, const Collective& collective) const {
  const GroupShape& shape = plans_.at(&communicator).shape;
  if (const auto tuning = tune_collective(collective, shape, interconnect_, options_.forced)) return *tuning;
  std::string usable;
  for (const Algorithm& algorithm : algorithms()) {
    if (can_run(algorithm, collective.op, shape, interconnect_))
      usable += (usable.empty() ? "" : ", ") + std::string(algorithm.name);
  }
  throw InputError("--algorithm: " + std::string(options_.forced->name) + " cannot run " +
                   std::string(name_of(collective.op)) + " on these GPUs. Use one of: " + usable + ".");
}

int Network::flow_for(Communicator& communicator, Op op, const Algorithm& algorithm) {
  Plan& plan = plans_.at(&communicator);
  const auto [entry, is_new] = plan.flows.try_emplace({op, &algorithm}, static_cast<int>(flows_.size()));
  if (is_new) {
    // An all-gather and a reduce-scatter make the same transfers, and routing is most of a large step's cost.
    const auto twin = op == Op::all_gather       ? plan.flows.find({Op::reduce_scatter, &algorithm})
                      : op == Op::reduce_scatter ? plan.flows.find({Op::all_gather, &algorithm})
                                                 : plan.flows.end();
    RoutedCollective routed =
        twin != plan.flows.end()
            ? flows_[twin->second].routed
            : route_collective(op, algorithm, plan.shape, plan.groups, interconnect_, traffic_);
    if (options_.free_from) {
      std::erase_if(routed.demand.busy, [&](const LaneLoad& load) {
        return traffic_.lanes().tier_of(load.lane) >= options_.free_from;
      });
      routed.demand.windowed = 0;
      if (routed.sent_per_byte[Tier::site] > 0) routed.cables = {};
    }
    const double top_speed = routed.demand.top_speed();
    flows_.push_back({&communicator, std::move(routed), top_speed});
  }
  return entry->second;
}

const Call& Network::prepare(Communicator& communicator, const Collective& collective, int count,
                             Efficiency efficiency) {
  const double share = efficiency.on(plans_.at(&communicator).shape);
  const auto [entry, is_new] =
      plans_.at(&communicator).calls.try_emplace({collective.op, collective.size.value(), count, share});
  if (is_new) {
    const Tuning tuned = tuning(communicator, collective);
    const int flow = flow_for(communicator, collective.op, *tuned.algorithm);
    const Seconds cables = flows_[flow].routed.cables * count;

    const Seconds work = tuned.transfer * count / (options_.efficiency * share);
    const Seconds latency = tuned.latency_beside(work / count / flows_[flow].top_speed) * count + cables;
    entry->second = {
        flow,   collective.size * count,    latency, work, latency + work / flows_[flow].top_speed,
        cables, options_.efficiency * share};
  }
  return entry->second;
}

void Network::introduce_rivals(const Constraints& constraints) {
  std::vector<std::set<Communicator*>> users(constraints.capacities.size());
  for (const Flow& flow : flows_) {
    for (const int constraint : constraints.routes[flow.solver_index]) users[constraint].insert(flow.owner);
  }
  std::map<Communicator*, std::set<Communicator*>> rivals;
  for (const auto& sharing : users) {
    for (Communicator* user : sharing) rivals[user].insert(sharing.begin(), sharing.end());
  }
  for (auto& [communicator, others] : rivals) {
    others.erase(communicator);
    for (const Communicator* other : others) communicator->add_rival(other);
  }
}

/// Following every lane through time would cost more than the step, so each tier's most wanted one stands in.
void Network::choose_watched_lanes() {
  std::vector<float> wanted(traffic_.lanes().count());
  PerEnum<Tier, int> watched;
  PerEnum<Tier, float> most;
  for (const Flow& flow : flows_) {
    for (const LaneLoad& load : flow.routed.demand.busy) {
      const Tier tier = traffic_.lanes().tier_of(load.lane);
      if ((wanted[load.lane] += static_cast<float>(load.amount)) <= most[tier]) continue;
      most[tier] = wanted[load.lane];
      watched[tier] = load.lane;
    }
  }
  for (Flow& flow : flows_) {
    for (const LaneLoad& load : flow.routed.demand.busy) {
      for (const Tier tier : all_of<Tier>()) {
        if (load.lane == watched[tier] && most[tier] > 0) flow.on_watched_lane[tier] = load.amount;
      }
    }
  }
}

void Network::transfer(const Call& call) {
  Flow& flow = flows_[call.flow];
  const PerEnum<Tier, double>& load = flow.on_watched_lane;
  for (const Tier tier : all_of<Tier>())
    most_asked_[tier] = std::max(most_asked_[tier], asked_[tier] += load[tier]);
  const Seconds start = engine::now();
  running_constraints_ += flow.constraints;
  effort_ += static_cast<double>(running_constraints_);
  constexpr double head_start = 0.15;
  if (const auto& allowed = options_.allowance;
      allowed && effort_ > allowed->effort * (head_start + start / allowed->step))
    throw PastAllowance();
  simulation_.transfer(call.flow, call.work);
  running_constraints_ -= flow.constraints;
  const auto crowding = [&](Tier tier) {
    return flow.routed.sent_per_byte[tier] > 0 ? most_asked_[tier] : 0;
  };
  const auto tiers = all_of<Tier>();
  flow.crowded[std::ranges::max(tiers, {}, crowding)] +=
      std::max(Seconds(), engine::now() - start - call.work / flow.top_speed);
  for (const Tier tier : all_of<Tier>()) asked_[tier] -= load[tier];
}

/// From the GPU outwards, each tier is charged for what it adds to the time that those before it need.
PerEnum<Tier, Seconds> Network::time_by_tier(const Flow& flow, const PerEnum<Tier, double>& busiest) {
  PerEnum<Tier, Seconds> time = flow.crowded;
  const bool leaves_domain = flow.routed.sent_per_byte[Tier::nic] > 0;
  const std::array ports{Tier::nic, Tier::nvlink, Tier::pcie};
  const Tier port = std::ranges::max(ports, {}, [&](Tier tier) { return busiest[tier]; });
  double needed = busiest[port];
  time[port] += flow.work * needed;
  for (const Tier tier : {Tier::spine, Tier::core, Tier::site}) {
    const double more =
        std::max({needed, busiest[tier], tier == Tier::site ? flow.routed.demand.windowed : 0});
    time[tier] += flow.work * (more - needed);
    needed = more;
  }
  const Seconds distance = flow.routed.sent_per_byte[Tier::site] > 0 ? flow.on_cables : Seconds();
  time[Tier::site] += distance;
  time[leaves_domain ? Tier::nic : Tier::nvlink] += flow.latency - distance;
  return time;
}

void Network::start() {
  // The solver wants each communicator's flows next to each other.
  std::vector<FlowDemand> demands;
  for (int stream = 0; stream < std::ssize(communicators_); ++stream) {
    seal(communicators_[stream]);
    const Plan& plan = plans_.at(&communicators_[stream]);
    std::set<int> flows;
    for (const auto& entry : plan.flows) flows.insert(entry.second);
    for (const int flow : flows) {
      flows_[flow].solver_index = static_cast<int>(demands.size());
      demands.push_back(
          {stream, std::move(flows_[flow].routed.demand.busy), flows_[flow].routed.demand.windowed});
    }
  }
  const Constraints found = find_constraints(demands, traffic_.lanes().count(), options_.prune);
  introduce_rivals(found);
  Constraints constraints{found.capacities, {}};
  for (Flow& flow : flows_) {
    flow.constraints = std::ssize(constraints.routes.emplace_back(found.routes[flow.solver_index]));
    flow.routed.demand = std::move(demands[flow.solver_index]);
  }
  choose_watched_lanes();
  simulation_.set_network(constraints);
  for (Communicator& communicator : communicators_) {
    simulation_.spawn(std::string(name_of(communicator.role())),
                      [&] { communicator.serve([this](const Call& call) { transfer(call); }); });
  }
}

void Network::close() {
  for (Communicator& communicator : communicators_) communicator.close();
}

void Network::account(const Call& call, double share) {
  flows_[call.flow].work += call.work * share;
  flows_[call.flow].bytes += call.bytes * share;
  flows_[call.flow].latency += call.latency * share;
  flows_[call.flow].on_cables += call.on_cables * share;
}

std::vector<LinkLoad> Network::link_loads(Seconds time) const {
  const Lanes& lanes = traffic_.lanes();
  std::vector<LinkLoad> links(traffic_.fabric().links.size());
  std::vector<double> asked(lanes.count());
  for (const Flow& flow : flows_) {
    for (const LaneLoad& load : flow.routed.demand.busy) {
      if (lanes.tier_of(load.lane) <= Tier::nic) continue;
      const int index = lanes.link_index(load.lane);
      LinkLoad& link = links[index];
      link.link = index;
      link.mean_load += load.amount * (flow.work / time) / (2 * lanes.width(index));
      link.demand = std::max(link.demand, asked[load.lane] += load.amount);
    }
  }
  std::erase_if(links, [](const LinkLoad& link) { return link.mean_load == 0; });
  return links;
}

NetworkUse Network::use_over(Seconds time) const {
  NetworkUse use;
  std::vector<double> lane_load(traffic_.lanes().count());
  for (const Flow& flow : flows_) {
    if (flow.bytes == Bytes()) continue;
    for (const Tier tier : all_of<Tier>()) {
      use.tiers[tier].bytes += flow.bytes * flow.routed.sent_per_byte[tier];
      use.bytes_by_role[flow.owner->role()][tier] += flow.bytes * flow.routed.sent_per_byte[tier];
    }
    PerEnum<Tier, double> busiest;
    for (const LaneLoad& load : flow.routed.demand.busy) {
      const Tier place = traffic_.lanes().tier_of(load.lane);
      busiest[place] = std::max(busiest[place], load.amount);
      TierLoad& tier = use.tiers[place];
      lane_load[load.lane] += load.amount * (flow.work / time) * options_.efficiency;
      tier.mean_load = std::max(tier.mean_load, lane_load[load.lane]);
      tier.peak_load = std::max(tier.peak_load, std::min(1.0, load.amount * flow.top_speed));
      tier.demand = std::max(tier.demand, load.amount);
    }
    const PerEnum<Tier, Seconds> held = time_by_tier(flow, busiest);
    for (const Tier tier : all_of<Tier>()) use.time_by_role[flow.owner->role()][tier] += held[tier];
  }
  for (const Tier tier : all_of<Tier>()) {
    TierLoad& load = use.tiers[tier];
    load.peak_load = std::max(load.peak_load, std::min(1.0, std::max(most_asked_[tier], load.mean_load)));
    // Collectives that share a GPU's own ports slow each other on any fabric, which says nothing of this one.
    if (tier > Tier::nic && most_asked_[tier] > (1 + 1e-6) * most_asked_[Tier::nic])
      load.demand = std::max(load.demand, most_asked_[tier]);
  }
  return use;
}

}  // namespace trainsim
