#include "models/limits.hpp"
#include "sim/formats/platform/platform.hpp"

namespace trainsim {
namespace {

void check_ports(const Blueprint& blueprint, const Section& fabric) {
  const int ports = blueprint.node.ports;
  if (ports % blueprint.planes != 0)
    fabric.fail(
        "planes", "a NIC's {} cannot be dealt evenly over {} planes. {} Or set nic.ports to {}.{}",
        counted(ports, "port"), blueprint.planes, nearest_divisors(ports, blueprint.planes).text(),
        ceil_div(ports, blueprint.planes) * blueprint.planes,
        blueprint.planes == blueprint.node.nics ? " A plane for each NIC is topology: rail-only." : "");
  const double ratio = blueprint.breakout().uplink_ports;
  const double whole = ratio >= 1 ? std::min(std::round(ratio), std::floor(blueprint.switch_radix / 4.0))
                                  : 1 / std::min<double>(std::round(1 / ratio), most_ports);
  if (std::abs(ratio / whole - 1) > 1e-9)
    fabric.fail("uplink_bandwidth",
                "must be a whole multiple or part of a NIC port's {}, and at most a quarter of a switch. "
                "Nearest: {}.",
                show_bits(blueprint.node.port_speed()), show_bits(blueprint.node.port_speed() * whole));
}

void check_sites(const Blueprint& blueprint, const Section& keys, const Section& sites) {
  const int count = blueprint.sites.count;
  if (blueprint.nodes % count != 0)
    keys.fail("nodes", "{} cannot be shared equally among {} sites. {}", blueprint.nodes, count,
              nearest_multiples(blueprint.nodes, count).text());
  if (blueprint.sites.bandwidth / wavelength * count * (count - 1) / 2 > limits::switch_cables / 2.0)
    sites.fail("bandwidth", "is past the limit of {} links of 400G. Lower it.",
               show_whole(limits::switch_cables / 2.0));
}

}  // namespace

NodeDesign read_node(Section& keys, const Gpu& gpu) {
  NodeDesign node;
  node.nvlink_bandwidth = gpu.nvlink_bandwidth;
  keys.read(node_keys(node, gpu));
  if (node.nvlink_domain % node.gpus != 0 && node.gpus % node.nvlink_domain != 0)
    keys.fail("nvlink_domain", "{} would cut nodes of {} GPUs unevenly. Use a divisor or a multiple of {}.",
              node.nvlink_domain, node.gpus, node.gpus);
  if (node.nics > node.gpus)
    keys.section("nic").fail(
        "per_node",
        "{} is more than one for each GPU. Write {}, with the bandwidth of a GPU's NICs added up.", node.nics,
        node.gpus);

  return node;
}

Blueprint read_blueprint(Section& keys, Section& fabric, Section& sites, const Platform& platform) {
  Blueprint blueprint;
  keys.read(blueprint_keys(blueprint));
  blueprint.node = read_node(keys, platform.gpu);
  if (const int room = std::max(1, blueprint.node.nvlink_domain / blueprint.node.gpus);
      blueprint.nodes_per_domain > room)
    keys.fail("nodes_per_domain",
              "an NVLink domain of {} GPUs has room for {}. Lower it, or raise nvlink_domain.",
              blueprint.node.nvlink_domain, counted(room, "node"));
  if (1.0 * blueprint.nodes * blueprint.node.gpus > limits::gpus)
    keys.fail("nodes", "{} GPUs is past the limit of {}. Use fewer nodes.",
              show_whole(1.0 * blueprint.nodes * blueprint.node.gpus), show_whole(limits::gpus));
  blueprint.switch_radix = platform.network.switch_radix;
  fabric.read(wiring_keys(blueprint)).finish();
  if (blueprint.gpus_per_pod.value_or(0) % blueprint.node.gpus != 0)
    fabric.fail("gpus_per_pod", "{} is not a whole number of nodes. Use a multiple of {}.",
                *blueprint.gpus_per_pod, blueprint.node.gpus);
  const Tree* count = sites.tree().find("count");
  sites
      .read(sites_keys(blueprint.sites,
                       !sites.tree().children.empty() && (count == nullptr || count->text != "1")))
      .finish();
  check_ports(blueprint, fabric);
  check_sites(blueprint, keys, sites);
  const double uplinks = 1.0 * blueprint.nodes * blueprint.node.nics * blueprint.node.ports /
                         blueprint.oversubscription / blueprint.breakout().uplink_ports;
  if (uplinks > limits::switch_cables)
    keys.fail("nodes", "{} uplinks is past the limit of {}. Use fewer nodes or ports, or faster uplinks.",
              show_whole(uplinks), show_whole(limits::switch_cables));
  return blueprint;
}

/// With plain ports and no spare uplinks, a leaf that is too large stands for several switches.
Fabric build_checked(const Blueprint& blueprint, const Section& fabric) {
  Fabric built = build_fabric(blueprint);
  if (built.breakout == Breakout() && blueprint.oversubscription >= 1) return built;
  const int radix = blueprint.switch_radix;
  const double needed = switch_groups(built, radix).front().ports / built.breakout.ports;
  if (needed <= radix) return built;
  const double nodes =
      std::floor(std::min(blueprint.nodes_per_leaf.value_or(1), blueprint.site_nodes()) * radix / needed);
  fabric.fail(
      blueprint.nodes_per_leaf ? "nodes_per_leaf" : "switch_radix",
      "a leaf would need {} ports of {} for its NICs and uplinks, and has {}. Nearest: {}switch_radix: {}.",
      show_whole(std::ceil(needed)), show_bits(blueprint.node.port_speed()), radix,
      nodes >= 1 ? fmt::format("nodes_per_leaf: {}, or ", nodes) : "", std::ceil(needed));
}

void remark_on_fabric(const Platform& platform, Reading& reading) {
  const BillOfMaterials parts = platform.parts();
  const NetworkSettings& network = platform.network;
  const bool has_uplinks = parts.tiers > 1;
  const auto idle = [&](bool applies, std::string_view name, double neutral, std::string_view why) {
    const std::string key = fmt::format("platform.{}", name);
    const auto given = std::ranges::find(reading.settings, key, &Setting::key);
    if (applies && given != reading.settings.end() && given->origin == Origin::user &&
        given->number != neutral)
      reading.warn(Concern::no_effect, key, "{} changes nothing here: {}.", name, why);
  };
  const char* one_tier = "no leaf has uplinks. Set fabric.nodes_per_leaf";
  idle(!has_uplinks, "fabric.oversubscription", 1, one_tier);
  idle(!has_uplinks, "fabric.uplink_bandwidth", 0, one_tier);
  idle(!has_uplinks && parts.sites == 1, "fabric.background_load", 0, "no link joins two switches");
  idle(parts.tiers < 3, "fabric.pod_oversubscription", 1, "the cluster is one pod. Set fabric.gpus_per_pod");
  idle(network.routing != Routing::ecmp, "fabric.paths_per_flow", 0, "only routing: ecmp hashes queue pairs");
  idle(parts.long_haul_links == 0, "sites.window", 0, "there is one site");
  int copper = 0;
  for (const Tier tier : all_of<Tier>()) copper += network.copper[tier] ? parts.cables[tier] : 0;
  idle(copper == 0 && network.copper != PerEnum<Tier, bool>(), "fabric.copper", 0,
       "those tiers have no cables");
  idle(!platform.prices.gpu_hour, "cost.storage_rent", 0, "the cluster is owned");
  idle(copper == 0, "cost.copper", 0, "no cable is copper. Set fabric.copper");
  idle(parts.long_haul_links == 0, "cost.long_haul", 0, "there is one site");
  if (const int degraded = platform.state.degraded_cables(); degraded > 0)
    reading.notes.push_back(fmt::format(
        "The fabric is taken to have {} slow or dead (fabric.degraded_links and degraded_switches).",
        counted(degraded, "cable")));
  if (!has_uplinks) return;
  if (network.routing == Routing::ecmp && reading.default_of("platform.fabric.paths_per_flow") != nullptr)
    reading.notes.push_back(
        fmt::format("ECMP is assumed to hash {} queue pairs between two GPUs (fabric.paths_per_flow).",
                    network.paths_per_flow));
}

}  // namespace trainsim
