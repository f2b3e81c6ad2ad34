#include "models/fabric/traffic.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <set>
#include <utility>

#include "models/input_error.hpp"
#include "models/random.hpp"

namespace trainsim {

Traffic::Traffic(const Fabric& fabric, const NetworkSettings& settings, FabricState state, std::uint64_t seed,
                 RouteLookup given_routes)
    : fabric_(fabric),
      settings_(settings),
      state_(std::move(state)),
      seed_(mix(seed, "ecmp")),
      given_routes_(std::move(given_routes)),
      switch_routes_(make_switch_routes(fabric, state_)),
      lanes_(fabric, settings, state_) {}

void Traffic::count(Hop hop, double amount) {
  const Tier tier = fabric_.links[hop.link].tier;
  // Inside a site, what goes up comes down again.
  if (hop.direction == Direction::up || tier == Tier::site) routed_.sent[tier] += amount;
}

void Traffic::add(Hop hop, double amount) {
  if (hop.link == absent || amount == 0) return;
  count(hop, amount);
  lanes_.spread(hop, amount);
}

void Traffic::over_nvlink(int source, int destination, double amount) {
  add({fabric_.gpus[source].nvlink, Direction::up}, amount);
  add({fabric_.gpus[destination].nvlink, Direction::down}, amount);
}

void Traffic::exchange_in_domain(int gpu, double amount) {
  if (fabric_.gpus[gpu].nvlink == absent) return;
  if (sample_ && !sample_->has(gpu)) {
    routed_.sent[Tier::nvlink] += amount;
    return;
  }
  over_nvlink(gpu, gpu, amount);
  routed_.longest_path = std::max(routed_.longest_path, 2 * fabric_.links[fabric_.gpus[gpu].nvlink].latency);
}

void Traffic::through_nic(int gpu, Direction direction, double amount) {
  if (amount != 0) check_is_connected(gpu);
  add({fabric_.gpus[gpu].pcie, direction}, amount);
  add({nic_of(gpu).link, direction}, amount);
}

void Traffic::check_is_connected(int gpu) const {
  if (state_.is_healthy() || lanes_.planes_of(nic_of(gpu).link).any()) return;
  throw InputError(
      "platform: the job is cut in two: GPU {} in {} is cut off, since no cable of its NIC works. Mend what "
      "fabric.degraded_links or degraded_switches say is dead, or give each NIC a second port with "
      "nic.ports.",
      gpu, fabric_.node_names[fabric_.gpus[gpu].node]);
}

/// PXN: the neighbour whose NIC is on the receiver's rail, or the sender itself.
int Traffic::relay_for(int source, int rail) const {
  if (nic_of(source).rail == rail) return source;
  const GpuSite& site = fabric_.gpus[source];
  for (const int step : {1, -1}) {
    for (int gpu = source + step;
         gpu >= 0 && gpu < fabric_.gpu_count() && fabric_.gpus[gpu].node == site.node; gpu += step) {
      if (fabric_.gpus[gpu].domain == site.domain && nic_of(gpu).rail == rail) return gpu;
    }
  }
  return source;
}

/// Finds a path for a connection of this amount, and returns its latency.
Seconds Traffic::trace(int source, int destination, double amount) {
  switch_routes_->pick_path(nic_of(source).leaf, nic_of(destination).leaf, 0, path_);
  Seconds latency;
  bool leaves_site = false;
  for (const Hop& hop : path_) {
    latency += fabric_.links[hop.link].latency;
    leaves_site = leaves_site || fabric_.links[hop.link].tier == Tier::site;
  }
  for (const int gpu : {source, destination}) {
    latency += fabric_.links[nic_of(gpu).link].latency;
    if (fabric_.gpus[gpu].pcie != absent) latency += fabric_.links[fabric_.gpus[gpu].pcie].latency;
  }
  routed_.longest_path = std::max(routed_.longest_path, latency);
  if (leaves_site)
    routed_.in_flight = std::max(routed_.in_flight, amount * 2 * (latency + settings_.latency));
  return latency;
}

/// Those in which the traced path works from end to end.
Sides Traffic::planes_between(int source, int destination) const {
  Sides planes = lanes_.planes_of(nic_of(source).link);
  if (state_.is_healthy()) return planes;
  check_is_connected(source);
  check_is_connected(destination);
  planes &= lanes_.planes_of(nic_of(destination).link);
  for (const Hop& hop : path_) planes &= lanes_.planes_of(hop.link);
  if (planes.none())
    throw_cut_in_two(fabric_.node_names[fabric_.gpus[source].node],
                     fabric_.node_names[fabric_.gpus[destination].node]);
  return planes;
}

Seconds Traffic::between_nics(int source, int destination, std::uint64_t connection, double amount,
                              Hashing hashing) {
  const bool is_even = settings_.routing == Routing::adaptive || hashing == Hashing::averaged;
  const Seconds latency = trace(source, destination, amount);
  const Sides planes = planes_between(source, destination);
  for (const auto& [gpu, direction] : {std::pair{source, Direction::up}, {destination, Direction::down}}) {
    const Hop hop{nic_of(gpu).link, direction};
    add({fabric_.gpus[gpu].pcie, direction}, amount);
    count(hop, amount);
    // A port is of no use where its plane does not reach the peer.
    const double crowding =
        state_.is_healthy() ? 1 : 1.0 * lanes_.planes_of(hop.link).count() / planes.count();
    if (is_even || lanes_.width(hop.link) == 1) lanes_.spread(hop, amount * crowding);
  }
  const LeafWeight from{nic_of(source).leaf, 1};
  const LeafWeight to{nic_of(destination).leaf, 1};
  if (is_even) {
    if (from.leaf != to.leaf)
      switch_routes_->spread({&from, 1}, {&to, 1}, [&](Hop hop, double share) { add(hop, share * amount); });
    return latency;
  }
  const Breakout& breakout = fabric_.breakout;
  if (from.leaf == to.leaf && breakout.ports == 1) return latency;
  const std::uint64_t key = mix(seed_, connection);
  // What follows comes to this where there is one path and nothing to avoid, and is most of a large step's
  // cost.
  if (breakout.ports == 1 && state_.is_healthy() && !switch_routes_->has_choices()) {
    places_.resize(settings_.paths_per_flow);
    for (int pair = 0; pair < settings_.paths_per_flow; ++pair)
      places_[pair] = RandomStream(mix(key, pair)).uniform();
    for (const Hop& hop : path_) {
      count(hop, amount);
      lanes_.add_at(hop, places_, amount / settings_.paths_per_flow);
    }
    return latency;
  }
  boost::container::static_vector<int, most_ports> ports;
  for (int port = 0; port < breakout.ports; ++port) {
    if (planes[port / breakout.leaves_in_plane()] &&
        (breakout.ports == 1 || lanes_.is_alive({nic_of(source).link, port})))
      ports.push_back(port);
  }
  const auto pairs = static_cast<int>(round_up(settings_.paths_per_flow, std::ssize(ports)));
  for (int pair = 0; pair < pairs; ++pair) {
    if (pair == 0 || switch_routes_->has_choices())
      pick_hashed_hops(source, destination, mix(key, pair),
                       amount / (switch_routes_->has_choices() ? pairs : 1));
    hash_queue_pair(ports[pair % static_cast<int>(ports.size())], from.leaf == to.leaf, mix(key, pair),
                    amount / pairs);
  }
  return latency;
}

/// Leaves in the path every hop that has a choice of cable, and counts `amount` on those between switches.
void Traffic::pick_hashed_hops(int source, int destination, std::uint64_t hash, double amount) {
  switch_routes_->pick_path(nic_of(source).leaf, nic_of(destination).leaf, hash, path_);
  for (const Hop& hop : path_) count(hop, amount);
  for (const Hop hop :
       {Hop{nic_of(source).link, Direction::up}, Hop{nic_of(destination).link, Direction::down}}) {
    if (lanes_.width(hop.link) > 1) path_.push_back(hop);
  }
}

/// One draw places a queue pair on every hop: in a Clos, the switch that it goes up to fixes its cable down.
/// Only where a plane has several leaves for the receiver is that choice a second draw.
void Traffic::hash_queue_pair(int port, bool stays_on_leaf, std::uint64_t hash, double amount) {
  constexpr int redraws = 4;
  const Breakout& breakout = fabric_.breakout;
  const int homes = breakout.leaves_in_plane();
  RandomStream random(hash);
  double place = 0;
  int arrival = port;
  const auto cable_on = [&](Hop hop) {
    const Link& link = fabric_.links[hop.link];
    const int sides = breakout.sides(link.tier);
    if (sides == 1) return Cable{hop.link, static_cast<int>(place * link.cables)};
    const int side = (hop.direction == Direction::up ? port : arrival) * sides / breakout.ports;
    return Cable{hop.link, side * (link.cables / sides) + static_cast<int>(place * link.cables / sides)};
  };
  const auto works = [&](Hop hop) { return state_.is_healthy() || lanes_.is_alive(cable_on(hop)); };
  for (int draw = 0; draw <= redraws && (draw == 0 || !std::ranges::all_of(path_, works)); ++draw) {
    place = random.uniform();
    if (homes > 1 && (!stays_on_leaf || draw > 0)) arrival = port / homes * homes + random.below(homes);
  }
  for (const Hop& hop : path_) {
    Cable cable = cable_on(hop);
    while (!works(hop) && !lanes_.is_alive(cable)) cable.index = random.below(fabric_.links[hop.link].cables);

    lanes_.add(hop, cable.index, amount);
  }
}

bool Traffic::keep_to(const Sample::Choice& pods) {
  if (!given_routes_ && !switch_routes_->has_choices() && state_.is_healthy() && fabric_.site_count() == 1 &&
      std::ranges::count(fabric_.gpus, absent, &GpuSite::nic) == 0)
    sample_.emplace(fabric_, pods);
  return sample_.has_value();
}

Seconds Traffic::send(int source, int destination, double amount, Hashing hashing) {
  if (source == destination) return {};
  if (!sample_ || sample_->has(source) || sample_->has(destination) || amount == 0)
    return route(source, destination, amount, hashing);
  std::optional<Likeness>& like = likenesses_[sample_->relation(source, destination)];
  if (like) {
    for (const Tier tier : all_of<Tier>()) routed_.sent[tier] += like->sent[tier] * amount;
    return like->latency;
  }
  const PerEnum<Tier, double> before = routed_.sent;
  like = {{}, route(source, destination, amount, hashing)};
  for (const Tier tier : all_of<Tier>()) like->sent[tier] = (routed_.sent[tier] - before[tier]) / amount;
  return like->latency;
}

Seconds Traffic::route(int source, int destination, double amount, Hashing hashing) {
  Seconds latency;
  if (given_routes_) {
    for (const int link : given_routes_(source, destination)) {
      lanes_.add({link, Direction::up}, 0, amount);
      latency += fabric_.links[link].latency;
    }
    routed_.sent[Tier::nic] += amount;
    routed_.longest_path = std::max(routed_.longest_path, latency);
  } else if (fabric_.gpus[source].domain == fabric_.gpus[destination].domain) {
    over_nvlink(source, destination, amount);
    exchange_in_domain(source, 0);
  } else {
    const int relay = relay_for(source, nic_of(destination).rail);
    if (relay != source) over_nvlink(source, relay, amount);
    // A relay keeps a connection, and so a hash, for each sender that it serves.
    latency = between_nics(relay, destination, mix(source, destination), amount, hashing);
  }
  return latency;
}

void Traffic::reduce_in_switches(std::span<const int> gpus, double amount) {
  std::set<int> leaves;
  std::vector<int> one_per_leaf;
  for (const int gpu : gpus) {
    if (leaves.insert(nic_of(gpu).leaf).second) {
      one_per_leaf.push_back(gpu);
      continue;
    }
    through_nic(gpu, Direction::up, amount);
    through_nic(gpu, Direction::down, amount);
  }
  // One stream leaves each leaf and one enters it, as in a ring over the leaves.
  for (std::size_t index = 0; index < one_per_leaf.size(); ++index)
    between_nics(one_per_leaf[index], one_per_leaf[(index + 1) % one_per_leaf.size()], one_per_leaf[index],
                 amount, Hashing::drawn);
}

RoutedTraffic Traffic::take() {
  constexpr double rounding_residue = 1e-10;
  routed_.loads = lanes_.take();
  likenesses_ = {};
  for (double& sent : routed_.sent.values) sent = sent > rounding_residue ? sent : 0;
  return std::exchange(routed_, {});
}

}  // namespace trainsim
