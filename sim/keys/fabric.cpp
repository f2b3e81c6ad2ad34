#include "models/limits.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

Tier parse_cable_tier(std::string_view text) {
  constexpr auto first = static_cast<std::size_t>(Tier::nic);
  return static_cast<Tier>(first +
                           index_of_name(text, {names_of<Tier>.begin() + first, names_of<Tier>.end()}));
}

PerEnum<Tier, bool> parse_copper(std::string_view text) {
  const auto chosen = some_of<Tier>(text);
  if (chosen[Tier::nvlink] || chosen[Tier::pcie] || chosen[Tier::site])
    throw BadValue("only the cables inside a site are counted. List some of nic, spine and core.");
  return chosen;
}

Key speed_key(Degradation& entry) {
  return {"speed", entry.speed, between(parse_share, "0", "100%"), "0",
          "The share of its rated speed that the part still has, such as `50%`. At 0 it is dead"};
}

}  // namespace

Keys blueprint_keys(Blueprint& blueprint) {
  return {
      Key("gpu", required("h100-sxm"),
          "The kind of GPU: a name from `trainsim list`, or [changes to one](#gpu)")
          .naming({Presets::gpus})
          .shaping({Pin::step, Pin::mtbf}),
      Key("nodes", blueprint.nodes, whole(1, limits::gpus), required("64"),
          "The number of nodes, or servers. The last NVLink domain, leaf and pod may be partly filled")
          .shaping({Pin::step, Pin::mtbf}),
      {"nodes_per_domain", blueprint.nodes_per_domain, whole(1, 1 << 16),
       unset("see [racks](../models/network.md#racks)"),
       "The nodes in use in each NVLink domain, such as 16 of the 18 in an NVL72 rack"},
  };
}

Keys node_keys(NodeDesign& node, const Gpu& gpu) {
  const UsualNode& usual = gpu.node;
  const auto domain = [&] { return usual.nvlink_domain == usual.gpus ? node.gpus : usual.nvlink_domain; };
  const auto nic = [&] {
    return Keys{rate_key("bandwidth", node.nic_bandwidth,
                         derived("the GPU's usual", [&] { return usual.nic_bandwidth; }),
                         "The bandwidth of one NIC, over all its ports")
                    .in("Gbps", gigabyte_per_second / 8),
                {"per_node", node.nics, whole(1, 1024), derived("one a GPU", [&] { return node.gpus; }),
                 "The number of NICs in a node. If there are fewer than GPUs, neighbouring GPUs share one"},
                {"ports", node.ports, whole(1, most_ports), "1",
                 "The number of ports on a NIC. Each goes to a different leaf switch"}};
  };
  return {
      Key("gpus_per_node", node.gpus, whole(1, 1024), derived("the GPU's usual", [&] { return usual.gpus; }),
          "The number of GPUs in a node, which is usually 4 for `gb200` and `gb300`, and otherwise 8")
          .shaping({Pin::step, Pin::mtbf}),
      {"nvlink_domain", node.nvlink_domain, whole(1, 1 << 16),
       derived("the node, or the GPU's usual rack", domain),
       "The number of GPUs that NVLink joins. It must be a multiple or a divisor of a node's GPUs"},
      {"nic", "", "The network adapters that join a node to the fabric", nic},
  };
}

Keys network_keys(NetworkSettings& network, bool is_plain_ethernet) {
  const auto by_transport = [&](double infiniband, double ethernet) {
    return [=, &network] { return network.transport == Transport::infiniband ? infiniband : ethernet; };
  };
  return {
      {"transport", network.transport, one_of<Transport>, "infiniband",
       "The kind of network: `infiniband`, `roce` (Ethernet), or `uec` (Ultra Ethernet)"},
      {"routing", network.routing, one_of<Routing>, is_plain_ethernet ? "ecmp" : "adaptive",
       "How [paths are chosen](../models/network.md#routing): `adaptive` spreads traffic evenly, and `ecmp` "
       "hashes each flow onto one path. With `transport: roce` the default is `ecmp`, which is all that "
       "plain Ethernet has"},
      {"paths_per_flow", network.paths_per_flow, whole(1, 256), "4",
       "The number of queue pairs between two GPUs, each of which ECMP hashes separately. It counts all "
       "channels, where NCCL_IB_QPS_PER_CONNECTION counts one. An assumption"},
      Key("efficiency", network.efficiency, between(parse_share, "1%", "100%"),
          derived("96%; Ethernet 95%", by_transport(0.96, 0.95)),
          "The share of a link's bandwidth that is usable. InfiniBand's is from nccl-tests, and Ethernet's "
          "is an assumption")
          .in("%", 0.01)
          .fitted({2, 100}),
      Key("latency", network.latency, between(parse_duration, "0", "1s"),
          derived("1us; Ethernet 2us", by_transport(1e-6, 2e-6)),
          "The latency that the two NICs on a path add together. An assumption")
          .in("us", microsecond)
          .fitted({0, 200}),
      Key("jitter", network.jitter, between(parse_duration, "0", "1s"), "6us",
          "How late one node is, on average, for a step of a collective. It [slows wide "
          "collectives](../models/network.md#sites-differ), and differs a hundredfold between clusters")
          .in("us", microsecond)
          .fitted({0, 300}),
      {"in_network_reduction", network.in_network_reduction, parse_flag, "false",
       "Whether the switches can sum data as it passes, as with SHARP"},
      {"switch_radix", network.switch_radix, whole(4, 1 << 16), "64",
       "The number of ports on a switch, counted at the speed of a NIC's port. It decides how many tiers the "
       "fabric has, unless the sizes of leaves and pods are given"},
      {"ports_per_module", network.ports_per_module, whole(1, most_ports), "1",
       "The number of cables on one optical module, which is 2 for twin-port optics"},
      Key("copper", network.copper, offering(parse_copper, {"none"}), "none",
          "A list of the tiers whose cables are copper and need no optics, such as `[nic]`")
          .listed(),
  };
}

Keys wiring_keys(Blueprint& blueprint) {
  const auto ratio = [](const char* least) { return between(parse_ratio, least, "10000"); };
  return {
      {"topology", blueprint.topology, row_of(topologies()), "rail-optimized",
       "How nodes are wired to leaf switches. `rail-optimized` gives each NIC position its own leaf, "
       "`top-of-rack` puts all of a node's NICs on one leaf, and `rail-only` has no links between rails"},
      {"oversubscription", blueprint.oversubscription, ratio("0.1"), "1",
       "A leaf switch's bandwidth towards the nodes, divided by its bandwidth towards the spines: `2`, `2:1` "
       "or `0.5`. At 1 the fabric is non-blocking"},
      {"pod_oversubscription", blueprint.pod_oversubscription, ratio("1"), "1",
       "The bandwidth inside a pod, divided by its bandwidth towards other pods. A large value describes "
       "separate islands"},
      {"nodes_per_leaf", blueprint.nodes_per_leaf, whole(1, limits::gpus), unset("half a leaf's ports"),
       "The number of nodes under one leaf switch"},
      {"gpus_per_pod", blueprint.gpus_per_pod, whole(blueprint.node.gpus, limits::gpus),
       unset("from the radix"),
       "The number of GPUs under one set of spine switches. It must be a whole number of nodes"},
      {"planes", blueprint.planes, whole(1, most_ports), "1",
       "The number of separate fabrics over which a NIC's ports are shared out. Two ports in one plane make "
       "a dual-ToR design"},
      rate_key("uplink_bandwidth", blueprint.uplink_bandwidth, unset("a NIC port's"),
               "The bandwidth of one cable between switches"),
  };
}

Keys sites_keys(Sites& sites, bool is_several) {
  const auto needed = [=](const char* example) { return is_several ? required(example) : unset(); };
  return {
      {"count", sites.count, whole(1, limits::sites), needed("2"),
       "The number of sites, or data centres, which share the nodes equally"},
      {"distance", sites.kilometres, between(parse_kilometres, "0", "40000km"), needed("100km"),
       "The length of the fibre between each pair of sites"},
      rate_key("bandwidth", sites.bandwidth, needed("12.8Tbps"),
               "The bandwidth between each pair of sites, in each direction"),
  };
}

Keys window_keys(NetworkSettings& network) {
  return {{"window", network.window, between(parse_bytes, "1KiB", "1PB"), unset("enough to fill the link"),
           "The most bytes that one GPU may have in flight to a GPU at another site"}};
}

Keys state_keys(FabricState& state) {
  return {
      {"background_load", state.background_load, between(parse_share, "0", "99%"), "0",
       "The share of every link between switches that other tenants' traffic takes"},
      {"degraded_links", unset(), "A list of [slow or dead cables](#a-fabric-that-is-not-healthy)"},
      {"degraded_switches", unset(), "A list of [slow or dead switches](#a-fabric-that-is-not-healthy)"},
  };
}

std::string_view place_key(Tier tier) {
  return tier == Tier::nic ? "node" : tier == Tier::spine ? "leaf" : tier == Tier::core ? "pod" : "site";
}

Keys degraded_link_keys(Degradation& entry) {
  return {
      {"tier", entry.tier, offering(parse_cable_tier, {"nic", "spine", "core", "site"}, true),
       required("spine"), "The tier that the cables belong to: `nic`, `spine`, `core` or `site`"},
      {"count", entry.count, whole(1, limits::gpus), "1",
       "The number of cables. They are the next ones at that place that are still healthy"},
      speed_key(entry),
  };
}

Keys degraded_place_keys(Degradation& entry, Tier tier) {
  constexpr PerEnum<Tier, std::string_view> help{
      {"", "", "For `nic`, the node whose cables are meant. They are counted NIC by NIC, and port by port",
       "For `spine`, the leaf switch whose uplinks are meant", "For `core`, the pod whose uplinks are meant",
       "For `site`, the site whose long-haul links are meant"}};
  return {{place_key(tier), entry.place, whole(0, limits::gpus), "0", help[tier]}};
}

Keys degraded_switch_keys(Degradation& entry) {
  return {
      {"tier", entry.switch_tier, one_of<SwitchTier>, required("spine"),
       "The tier that the switches belong to: `leaf`, `spine` or `core`"},
      {"index", entry.place, whole(0, limits::gpus), "0", "The number of the first switch, within its tier"},
      {"count", entry.count, whole(1, limits::degradations), "1",
       "The number of switches, counted from `index`"},
      speed_key(entry),
  };
}

}  // namespace trainsim
