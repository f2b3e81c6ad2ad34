#include "models/limits.hpp"
#include "sim/keys/tables.hpp"

namespace trainsim {
namespace {

Key rate(std::string_view name, Bandwidth& member, Default usual, std::string_view help) {
  return Key(name, member, between(parse_bandwidth, "1kB/s", "1000PB/s"), std::move(usual), help)
      .in("GB/s", gigabyte_per_second);
}

Keys usual_node_keys(UsualNode& node) {
  return {
      {"gpus", node.gpus, whole(1, 1024), required("8"), "The default of `gpus_per_node`"},
      {"nvlink_domain", node.nvlink_domain, whole(1, 4096), required("8"), "Of `nvlink_domain`"},
      {"per_rack", node.per_rack, whole(1, 1000), required("4"), "Of `power.nodes_per_rack`. An assumption"},
      {"nic_bandwidth", node.nic_bandwidth, between(parse_bandwidth, "1Mbps", "1PB/s"), required("400Gbps"),
       "Of `nic.bandwidth`"},
      {"host_power", node.host_power, between(parse_power, "0", "10MW"), required("4.4kW"),
       "Of all but its GPUs. An assumption"},
      {"price", node.price, between(parse_dollars, "0", "1B"), required("250000"), "A placeholder"},
  };
}

Keys storage_keys(Storage& storage, int nodes) {
  return {
      rate("write_bandwidth", storage.write_bandwidth,
           derived("1GB/s a node, at least 10GB/s", [=] { return usual_store_bandwidth(nodes); }),
           "Of the whole store. Llama 3's gave 0.7 a node, and BLOOM's 1.2"),
      rate("read_bandwidth", storage.read_bandwidth,
           derived("the same", [&] { return storage.write_bandwidth; }), "Likewise"),
      {"file_creates_per_s", storage.file_creates_per_s, between(parse_number, "0.001", "1e15"), "50000",
       "Every GPU opens a file"},
      rate("node_bandwidth", storage.node_bandwidth, "400Gbps", "A node's link to the store"),
      rate("local_bandwidth", storage.local_bandwidth, "12GB/s", "A node's own disks"),
  };
}

/// A preset's node, scaled to the GPUs that this platform's nodes have.
double node_scale(const Platform& platform) {
  return 1.0 * platform.fabric.gpus_per_node() / platform.gpu.node.gpus;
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
          "At full load")
          .in(" kW", 1e3),
      Key("switch", power.per_switch, rating,
          derived("12W a port", [&] { return 12 * platform.network.switch_radix; }), "Each")
          .in("W", 1),
      {"transceiver", power.per_transceiver, rating, "8W", "A 400G optical module"},
      {"pue", power.pue, between(parse_number, "1", "5"), "1.3", "The site's power over the IT power"},
      {"nodes_per_rack", power.nodes_per_rack, whole(1, 1000),
       derived("the GPU's usual", [&] { return gpu.node.per_rack; }), "For a rack's power"},
      {"limit", power.limit, rating, unset(), "Warns if the site's peak passes it"},
  };
}

Keys cost_keys(Prices& prices, const Platform& platform, bool is_rented) {
  const auto price = between(parse_dollars, "0", "1B");
  const auto node = [&] { return std::nearbyint(platform.gpu.node.price.value() * node_scale(platform)); };
  const NetworkSettings& network = platform.network;
  const auto ports = [&] {
    return (network.transport == Transport::roce ? 350 : 500) * network.switch_radix;
  };
  return {
      {"gpu_hour", prices.gpu_hour, price, unset(), "US dollars. Giving it means renting, network included"},
      {"kwh", prices.kwh, price, is_rented ? "0" : "0.08", "When renting, the default is 0"},
      {"node", prices.node, price, is_rented ? unset() : derived("the GPU's usual node", node), "To own one"},
      {"life", prices.life, between(parse_duration, "1d", "100y"), is_rented ? unset() : "5y",
       "Of what is owned"},
      {"switch", prices.per_switch, price, derived("500 a port; RoCE 350", ports), "Each"},
      {"transceiver", prices.per_transceiver, price, "600", "Each"},
      {"cable", prices.per_cable, price, "100", "Each"},
  };
}

}  // namespace

Bandwidth usual_store_bandwidth(int nodes) { return gigabyte_per_second * std::max(nodes, 10); }

Keys gpu_keys(Gpu& gpu) {
  const auto tflops = [](const char* least) {
    return [=](std::string_view text) { return between(parse_number, least, "1e7")(text) * 1e12; };
  };
  const auto bandwidth = [](std::string_view name, Bandwidth& member, std::string_view help) {
    return Key(name, member, between(parse_bandwidth, "1MB/s", "1PB/s"), required("450GB/s"), help);
  };
  const auto share = [](std::string_view name, double& member, std::string_view help,
                        const char* least = "0.01") {
    return Key(name, member, between(parse_number, least, "1"), required("0.8"), help);
  };
  const auto latency = [](std::string_view name, Seconds& member, std::string_view help) {
    return Key(name, member, between(parse_duration, "0", "1s"), required("3us"), help).in("us", microsecond);
  };
  return {
      {"bf16_tflops", gpu.bf16_flops, tflops("0.001"), required("989"), "The rating: dense, not sparse"},
      {"fp8_tflops", gpu.fp8_flops, tflops("0"), required("1979"), "0 without FP8 units"},
      {"fp4_tflops", gpu.fp4_flops, tflops("0"), "0", "Likewise"},
      {"multiprocessors", gpu.multiprocessors, whole(1, 100'000), required("132"), "For waves of tiles"},
      {"memory", gpu.memory, between(parse_bytes, "1MB", "1PB"), required("80GB"), "Its capacity"},
      bandwidth("memory_bandwidth", gpu.memory_bandwidth, "The rating"),
      bandwidth("nvlink_bandwidth", gpu.nvlink_bandwidth, "Each way, not both added"),
      {"mesh", gpu.is_meshed, parse_flag, "false",
       "Its domain has no switch, but a link from each GPU to each other"},
      bandwidth("host_bandwidth", gpu.host_bandwidth, "To pinned host memory"),
      {"max_power", gpu.max_power, between(parse_power, "1W", "1MW"), required("700W"),
       "Its power limit. Below the next, it is slower"},
      Key("rated_power", gpu.rated_power, between(parse_power, "1W", "1MW"),
          derived("`max_power`", [&] { return gpu.max_power; }), "The limit at which its speeds hold")
          .in("W", 1),
      {"idle_power", gpu.idle_power, between(parse_power, "0", "1MW"), required("100W"), "At rest"},
      share("memory_efficiency", gpu.memory_efficiency,
            "The share of that rating which a streaming kernel reaches"),
      share("gemm_efficiency", gpu.gemm_efficiency, "The share of the rating that a large GEMM reaches")
          .fitted({0.4, 0.95, 0.8, 0.1}),
      Key("fp8_efficiency", gpu.fp8_efficiency, between(parse_number, "0.01", "2"), "1",
          "That share in FP8, over it")
          .fitted({0.7, 1.3, 0.95, 0.1}),
      Key("gemm_ramp", gpu.gemm_ramp, between(parse_number, "0", "10000"), required("150"),
          "A tile's start and end, in elements of the inner dimension")
          .fitted({20, 600, 150, 60}),
      share("attention_efficiency", gpu.attention_efficiency, "Of native attention on long sequences")
          .fitted({0.15, 0.85, 0.6, 0.15}),
      share("portable_attention_efficiency", gpu.portable_attention_efficiency, "Of FlashAttention-2")
          .fitted({0.1, 0.85, 0.5, 0.3}),
      latency("kernel_latency", gpu.kernel_latency, "Of an empty kernel").fitted({0.5, 10, 3, 2}),
      share("sustained_clock", gpu.sustained_clock, "GEMM speed in training, over a short benchmark's")
          .fitted({0.65, 1, 0.88, 0.08}),
      share("sustained_clock_fp8", gpu.sustained_clock_fp8, "The same in FP8")
          .fitted({0.65, 1, 0.88, 0.08, "sustained_clock"}),
      Key("speed_spread", gpu.speed_spread, between(parse_number, "0", "0.2"), required("0.01"),
          "The standard deviation of speed between GPUs")
          .fitted({0.002, 0.04, 0.012, 0.006}),
      share("nvlink_efficiency", gpu.nvlink_efficiency, "Read off nccl-tests").in("%", 0.01).fitted({5, 100}),
      share("nvls_efficiency", gpu.nvls_efficiency, "Likewise; 0 if the NVSwitch cannot reduce", "0"),
      bandwidth("low_latency_bandwidth", gpu.low_latency_bandwidth, "NCCL 2.30's cap for its LL protocol"),
      latency("collective_latency", gpu.collective_latency, "Added to every collective").fitted({0, 500}),
      {"node", "", "The server that it usually comes in", [&] { return usual_node_keys(gpu.node); }},
  };
}

Keys blueprint_keys(Blueprint& blueprint) {
  return {
      {"gpu", required("h100-sxm"), "A name from `trainsim list`, or [changes to one](#gpu)"},
      {"nodes", blueprint.nodes, whole(1, limits::gpus), required("64"),
       "The last domain, leaf and pod may be partly filled"},
  };
}

Keys node_keys(NodeDesign& node, const Gpu& gpu) {
  const UsualNode& usual = gpu.node;
  const auto domain = [&] { return usual.nvlink_domain == usual.gpus ? node.gpus : usual.nvlink_domain; };
  const auto nic = [&] {
    return Keys{rate("bandwidth", node.nic_bandwidth,
                     derived("the GPU's usual", [&] { return usual.nic_bandwidth; }), "Of each")
                    .in("Gbps", gigabyte_per_second / 8),
                {"per_node", node.nics, whole(1, 1024), derived("one a GPU", [&] { return node.gpus; }),
                 "With fewer, neighbouring GPUs share"}};
  };
  return {
      {"gpus_per_node", node.gpus, whole(1, 1024), derived("the GPU's usual", [&] { return usual.gpus; }),
       "4 for `gb200` and `gb300`, and otherwise 8"},
      {"nvlink_domain", node.nvlink_domain, whole(1, 1 << 16),
       derived("the node, or the GPU's usual rack", domain), "GPUs. A multiple or a divisor of the node"},
      {"nic", "", "The scale-out adapters", nic},
  };
}

Keys network_keys(NetworkSettings& network) {
  const auto by_transport = [&](double infiniband, double roce) {
    return [=, &network] { return network.transport == Transport::roce ? roce : infiniband; };
  };
  return {
      {"transport", network.transport, one_of<Transport>, "infiniband", "Or `roce`"},
      {"routing", network.routing, one_of<Routing>, "adaptive",
       "Or `ecmp`; see [routing](../models/network.md#routing)"},
      {"paths_per_flow", network.paths_per_flow, whole(1, 256), "4",
       "Queue pairs that ECMP hashes separately"},
      Key("efficiency", network.efficiency, between(parse_share, "1%", "100%"),
          derived("96%; RoCE 95%", by_transport(0.96, 0.95)),
          "The usable share of a link. InfiniBand's is from nccl-tests; RoCE's is an assumption")
          .in("%", 0.01)
          .fitted({2, 100}),
      Key("latency", network.latency, between(parse_duration, "0", "1s"),
          derived("1us; RoCE 2us", by_transport(1e-6, 2e-6)), "Of the two NICs on a path. Assumptions")
          .in("us", microsecond)
          .fitted({0, 200}),
      {"in_network_reduction", network.in_network_reduction, parse_flag, "false", "SHARP"},
      {"switch_radix", network.switch_radix, whole(4, 1 << 16), "64",
       "Decides the tiers. With leaf and pod sizes given, only how many switches their ports need"},
  };
}

Keys wiring_keys(Blueprint& blueprint) {
  const auto ratio = between(parse_ratio, "1", "10000");
  return {
      {"topology", blueprint.topology, row_of(topologies()), "rail-optimized",
       "A leaf for each NIC position. `top-of-rack` has one for a node. `rail-only` joins no two rails"},
      {"oversubscription", blueprint.oversubscription, ratio, "1", "Thins the leaves' uplinks: `2` or `2:1`"},
      {"pod_oversubscription", blueprint.pod_oversubscription, ratio, "1", "A large value describes islands"},
      {"nodes_per_leaf", blueprint.nodes_per_leaf, whole(1, limits::gpus), unset("half a leaf's ports"),
       "Its size"},
      {"gpus_per_pod", blueprint.gpus_per_pod, whole(blueprint.node.gpus, limits::gpus),
       unset("from the radix"), "Whole nodes"},
  };
}

Keys site_keys(Platform& platform, bool is_rented) {
  return {
      {"storage", "", "Where checkpoints go",
       [&] { return storage_keys(platform.storage, platform.fabric.node_count()); }},
      {"power", "", "Ratings", [&] { return power_keys(platform.power, platform); }},
      {"cost", "", "Prices", [&, is_rented] { return cost_keys(platform.prices, platform, is_rented); }},
  };
}

}  // namespace trainsim
