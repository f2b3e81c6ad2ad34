#include "models/facility/placeholders.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

Keys storage_keys(Storage& storage, int nodes, bool is_rented) {
  return {
      rate_key("write_bandwidth", storage.write_bandwidth,
               derived("1GB/s a node, at least 10GB/s", [=] { return usual_store_bandwidth(nodes); }),
               "Of the whole store. Llama 3's gave 0.7 a node, and BLOOM's 1.2"),
      rate_key("read_bandwidth", storage.read_bandwidth,
               derived("the same", [&] { return storage.write_bandwidth; }), "Likewise"),
      Key("capacity", storage.capacity, between(parse_bytes, "0", "100000PB"),
          is_rented ? unset() : derived("10TB a node", [=] { return terabyte * 10 * nodes; }),
          "The size of the store, which decides only its price. An assumption. When renting, the store costs "
          "nothing unless this is given")
          .in("TB", terabyte)
          .shaping({}),
      {"file_creates_per_s", storage.file_creates_per_s, between(parse_number, "0.001", "1e15"), "50000",
       "Every GPU opens a file"},
      rate_key("node_bandwidth", storage.node_bandwidth, "400Gbps", "A node's link to the store"),
      rate_key("local_bandwidth", storage.local_bandwidth, "12GB/s", "A node's own disks").shaping({}),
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
          "At full load, with its NICs")
          .in(" kW", 1e3),
      Key("switch", power.per_switch, rating,
          derived("12W for each 400G", [&] { return placeholder::switch_power(switch_speed(platform)); }),
          "Each")
          .in("W", 1),
      Key("transceiver", power.per_transceiver, rating,
          derived("8W for each 400G", [&] { return placeholder::module_power(module_speed(platform)); }),
          "An optical module")
          .in("W", 1),
      {"storage", power.storage, rating, "30W", "For each GB/s of the store"},
      {"pue", power.pue, between(parse_number, "1", "5"), "1.3", "The site's power over the IT power"},
      {"nodes_per_rack", power.nodes_per_rack, whole(1, 1000),
       derived("the GPU's usual", [&] { return gpu.node.per_rack; }), "For a rack's power"},
      {"limit", power.limit, rating, unset(), "Warns if the site's peak passes it"},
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
      {"gpu_hour", prices.gpu_hour, price, unset(), "US dollars. Giving it means renting, network included"},
      {"kwh", prices.kwh, price, is_rented ? "0" : "0.08", "When renting, the default is 0"},
      {"node", prices.node, price, is_rented ? unset() : derived("the GPU's usual node", node),
       "To own one, with its NICs unless the next is given"},
      {"nic", prices.per_nic, price, unset("in the node's"), "Each"},
      {"life", prices.life, between(parse_duration, "1d", "100y"), is_rented ? unset() : "5y",
       "Of what is owned"},
      {"facility", prices.facility, price, is_rented ? unset() : "170",
       "The building and its cooling, in dollars a month for each kW of IT power at full load"},
      {"capital", prices.capital, between(parse_share, "0", "100%"), is_rented ? unset() : "10%",
       "The yearly interest on the purchase, which is paid off over its life"},
      {"support", prices.support, between(parse_share, "0", "100%"), is_rented ? unset() : "3%",
       "Support and staff, as a share of the purchase price each year"},
      {"switch", prices.per_switch, price,
       derived("500 for each 400G; Ethernet 400",
               [&] { return placeholder::switch_price(platform.network.transport, switch_speed(platform)); }),
       "Each"},
      {"transceiver", prices.per_transceiver, price,
       derived("600 at 400G", [&] { return placeholder::module_price(module_speed(platform)); }),
       "An optical module"},
      {"uplink_transceiver", prices.per_uplink_transceiver, price, unset("that, at its own speed"),
       "One between switches"},
      {"cable", prices.per_cable, price, "100", "Of fibre"},
      {"copper", prices.per_copper_cable, price,
       derived("200 at 400G", [&] { return placeholder::copper_price(port_speed(platform)); }), "A cable"},
      {"long_haul", prices.per_long_haul_link, price, derived("20000, and 50 a km", long_haul),
       "400G between sites, with its optics and router ports"},
      {"storage", prices.storage, price, "2000", "For each GB/s, as the mean of reading and writing"},
      {"storage_capacity", prices.per_terabyte, price, "200", "To buy each TB of the store"},
      {"storage_rent", prices.storage_rent, price, is_rented ? "72" : unset("72"),
       "To rent a TiB of `storage.capacity` for a month, beside `gpu_hour`"},
      {"storage_switch", prices.per_storage_switch, price, "32000", "64 ports of 400G"},
      {"storage_cable", prices.per_storage_cable, price, "1300", "With its optics"},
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
      Key("storage", "", "Where checkpoints go",
          [&, quoted] { return storage_keys(platform.storage, platform.fabric.node_count(), quoted.rent); })
          .shaping({Pin::saves}),
      Key("power", "", "Ratings", [&] { return power_keys(platform.power, platform); }).shaping({}),
      Key("cost", "", "Prices", [&, quoted] { return cost_keys(platform.prices, platform, quoted); })
          .shaping({}),
  };
}

}  // namespace trainsim
