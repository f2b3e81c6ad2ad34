#include "models/facility/placeholders.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

Keys storage_keys(Storage& storage, int nodes, bool is_rented) {
  return {
      rate_key("write_bandwidth", storage.write_bandwidth,
               derived("1GB/s a node, at least 10GB/s", [=] { return usual_store_bandwidth(nodes); }),
               "The rate at which the whole shared store can be written. Llama 3's gave 0.7 GB/s for each "
               "node, and BLOOM's 1.2"),
      rate_key("read_bandwidth", storage.read_bandwidth,
               derived("`write_bandwidth`", [&] { return storage.write_bandwidth; }),
               "The rate at which the whole shared store can be read"),
      Key("capacity", storage.capacity, between(parse_bytes, "0", "100000PB"),
          is_rented ? unset() : derived("10TB a node", [=] { return terabyte * 10 * nodes; }),
          "The size of the store, which decides only its price. An assumption. When renting, the store costs "
          "nothing unless this is given")
          .in("TB", terabyte)
          .shaping({}),
      {"file_creates_per_s", storage.file_creates_per_s, between(parse_number, "0.001", "1e15"), "50000",
       "The number of files that the store can create in a second. Every GPU creates one in a save"},
      rate_key("node_bandwidth", storage.node_bandwidth, "400Gbps",
               "The bandwidth of one node's link to the shared store"),
      rate_key("local_bandwidth", storage.local_bandwidth, "12GB/s", "The bandwidth of one node's own disks")
          .shaping({}),
  };
}

/// A preset's node, scaled to the GPUs that this platform's nodes have.
double node_scale(const Platform& platform) {
  return 1.0 * platform.fabric.gpus_per_node() / platform.gpu.node.gpus;
}

Bandwidth port_speed(const Platform& platform) {
  return platform.fabric.nics.empty() ? placeholder::port : platform.fabric.port_speed();
}
Bandwidth module_speed(const Platform& platform) {
  return port_speed(platform) * platform.network.ports_per_module;
}
Bandwidth switch_speed(const Platform& platform) {
  return port_speed(platform) * platform.network.switch_radix;
}

Keys power_keys(PowerRatings& power, const Platform& platform) {
  const auto rating = between(parse_power, "0", "100GW");
  const Gpu& gpu = platform.gpu;
  const auto node = [&] {
    const Watts sum = (gpu.node.host_power + gpu.max_power * gpu.node.gpus) * node_scale(platform);
    return to_significant(sum.value(), 3);
  };
  return {
      Key("node", power.node, between(parse_power, "1W", "10MW"), derived("the GPU's usual node", node),
          "The power of one node at full load, with its NICs")
          .in(" kW", 1e3),
      Key("switch", power.per_switch, rating,
          derived("12W for each 400G", [&] { return placeholder::switch_power(switch_speed(platform)); }),
          "The power of one switch")
          .in("W", 1),
      Key("transceiver", power.per_transceiver, rating,
          derived("8W for each 400G", [&] { return placeholder::module_power(module_speed(platform)); }),
          "The power of one optical module")
          .in("W", 1),
      {"storage", power.storage, rating, "30W",
       "The power of the shared store, for each GB/s of its bandwidth"},
      {"pue", power.pue, between(parse_number, "1", "5"), "1.3",
       "Power usage effectiveness: the site's power divided by the power of its IT equipment"},
      {"nodes_per_rack", power.nodes_per_rack, whole(1, 1000),
       derived("the GPU's usual", [&] { return gpu.node.per_rack; }),
       "The number of nodes in a rack, which decides only the power of a rack"},
      {"limit", power.limit, rating, unset(),
       "The most power that the site can supply. A run warns if its peak is higher"},
  };
}

/// The usual node's price, with this platform's NICs in place of the usual ones, or else with none.
Dollars usual_node_price(const Platform& platform, bool has_nics) {
  const Fabric& fabric = platform.fabric;
  const UsualNode& usual = platform.gpu.node;
  if (fabric.nics.empty()) return usual.price * node_scale(platform);
  const Dollars bare =
      std::max(Dollars(), usual.price - placeholder::nic_price(usual.nic_bandwidth) * usual.gpus);
  const double nics = has_nics ? 1.0 * std::ssize(fabric.nics) / fabric.node_count() : 0;
  return bare * node_scale(platform) + placeholder::nic_price(fabric.fastest(Tier::nic)) * nics;
}

Keys cost_keys(Prices& prices, const Platform& platform, Quoted quoted) {
  const bool is_rented = quoted.rent;
  const auto price = between(parse_dollars, "0", "1B");
  const auto node = [&platform, quoted] {
    return std::nearbyint(usual_node_price(platform, !quoted.nic).value());
  };
  // What is rented still has a bill.
  if (is_rented) prices.node = Dollars(node());
  const auto long_haul = [&] {
    const auto found = std::ranges::find(platform.fabric.links, Tier::site, &Link::tier);
    return placeholder::long_haul_price(found == platform.fabric.links.end() ? Seconds() : found->latency);
  };
  return {
      {"gpu_hour", prices.gpu_hour, price, unset(),
       "The price to rent one GPU for an hour, in US dollars, with its network. If you give it, the cluster "
       "is rented and not bought"},
      {"kwh", prices.kwh, price, is_rented ? "0" : "0.08",
       "The price of a kWh of electricity, in US dollars. When renting, the default is 0"},
      {"node", prices.node, price, is_rented ? unset() : derived("the GPU's usual node", node),
       "The price to buy one node, in US dollars. It includes the NICs, unless `cost.nic` is given"},
      {"nic", prices.per_nic, price, unset("in the node's"), "The price of one NIC"},
      {"life", prices.life, between(parse_duration, "1d", "100y"), is_rented ? unset() : "5y",
       "The time over which a bought cluster is written off"},
      {"facility", prices.facility, price, is_rented ? unset() : "170",
       "The price of the building and its cooling, in dollars a month for each kW of IT power at full load"},
      {"capital", prices.capital, between(parse_share, "0", "100%"), is_rented ? unset() : "10%",
       "The yearly interest on the purchase, which is paid off over its life"},
      {"support", prices.support, between(parse_share, "0", "100%"), is_rented ? unset() : "3%",
       "Support and staff, as a share of the purchase price each year"},
      {"switch", prices.per_switch, price,
       derived("500 for each 400G; Ethernet 400",
               [&] { return placeholder::switch_price(platform.network.transport, switch_speed(platform)); }),
       "The price of one switch"},
      {"transceiver", prices.per_transceiver, price,
       derived("600 at 400G", [&] { return placeholder::module_price(module_speed(platform)); }),
       "The price of one optical module"},
      {"uplink_transceiver", prices.per_uplink_transceiver, price,
       unset("`transceiver`, at the uplink's speed"),
       "The price of one optical module on a cable between switches"},
      {"cable", prices.per_cable, price, "100", "The price of one fibre cable"},
      {"copper", prices.per_copper_cable, price,
       derived("200 at 400G", [&] { return placeholder::copper_price(port_speed(platform)); }),
       "The price of one copper cable"},
      {"long_haul", prices.per_long_haul_link, price, derived("20000, and 50 a km", long_haul),
       "The price of one 400G link between sites, with its optics and router ports"},
      {"storage", prices.storage, price, "2000",
       "The price of the shared store for each GB/s, taken as the mean of reading and writing"},
      {"storage_capacity", prices.per_terabyte, price, "200", "The price to buy one TB of the shared store"},
      {"storage_rent", prices.storage_rent, price, is_rented ? "72" : unset("72"),
       "The price to rent one TiB of `storage.capacity` for a month, on top of `gpu_hour`"},
      {"storage_switch", prices.per_storage_switch, price, "32000",
       "The price of one switch of the storage network, with 64 ports of 400G"},
      {"storage_cable", prices.per_storage_cable, price, "1300",
       "The price of one cable of the storage network, with its optics"},
  };
}

}  // namespace

Bandwidth usual_store_bandwidth(int nodes) { return gigabyte_per_second * std::max(nodes, 10); }

Keys site_keys(Platform& platform, Quoted quoted) {
  return {
      Key("host_memory", platform.host_memory, between(parse_bytes, "1MB", "1PB"),
          derived("the GPU's usual", [&] { return platform.gpu.node.host_memory; }),
          "The memory of one node's host, which holds what is offloaded and what is being saved")
          .in("GB", gigabyte)
          .shaping({}),
      Key("storage", "", "The shared store that checkpoints go to",
          [&, quoted] { return storage_keys(platform.storage, platform.fabric.node_count(), quoted.rent); })
          .shaping({Pin::saves}),
      Key("power", "", "The power that the cluster's parts draw",
          [&] { return power_keys(platform.power, platform); })
          .shaping({}),
      Key("cost", "", "The prices of the cluster's parts",
          [&, quoted] { return cost_keys(platform.prices, platform, quoted); })
          .shaping({}),
  };
}

}  // namespace trainsim
