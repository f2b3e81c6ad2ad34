#include "sim/formats/platform/platform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "sim/formats/files.hpp"
#include "sim/formats/limits.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

constexpr std::array<std::string_view, 10> wiring_keys{"nodes",
                                                       "gpus_per_node",
                                                       "nvlink_domain",
                                                       "nic.bandwidth",
                                                       "nic.per_node",
                                                       "fabric.topology",
                                                       "fabric.oversubscription",
                                                       "fabric.nodes_per_leaf",
                                                       "fabric.gpus_per_pod",
                                                       "fabric.pod_oversubscription"};

Parser<Bandwidth> any_bandwidth() { return between(parse_bandwidth, "1kB/s", "1000PB/s"); }
std::string exactly(Bandwidth rate) { return fmt::format("{}GB/s", rate / gigabyte_per_second); }

NetworkSettings read_network(Section& keys) {
  NetworkSettings network;
  network.transport = keys.value_or("transport", one_of<Transport>, "infiniband");
  network.routing = keys.value_or("routing", one_of<Routing>, "adaptive");
  network.paths_per_flow = keys.value_or("paths_per_flow", whole(1, 256), "4");
  // A 400G NIC gives 46 to 49 GB/s in nccl-tests. RoCE's smaller packets and slower switches are assumptions.
  const bool is_roce = network.transport == Transport::roce;
  network.efficiency =
      keys.value_or("efficiency", between(parse_share, "1%", "100%"), is_roce ? "95%" : "96%");
  network.latency = keys.value_or("latency", between(parse_duration, "0", "1s"), is_roce ? "2us" : "1us");
  network.in_network_reduction = keys.value_or("in_network_reduction", parse_flag, "false");
  network.switch_radix = keys.value_or("switch_radix", whole(4, 1 << 16), "64");
  return network;
}

NodeDesign read_node(Section& keys, const Gpu& gpu) {
  NodeDesign node;
  node.nvlink_bandwidth = gpu.nvlink_bandwidth;
  node.gpus = keys.value_or("gpus_per_node", whole(1, 1024), std::to_string(gpu.node.gpus));
  const bool domain_is_node = gpu.node.nvlink_domain == gpu.node.gpus;
  node.nvlink_domain = keys.value_or("nvlink_domain", whole(1, 1 << 16),
                                     std::to_string(domain_is_node ? node.gpus : gpu.node.nvlink_domain));
  if (node.nvlink_domain % node.gpus != 0 && node.gpus % node.nvlink_domain != 0) {
    keys.fail("nvlink_domain",
              fmt::format("{} would cut nodes of {} GPUs unevenly. Use a divisor or a multiple of {}.",
                          node.nvlink_domain, node.gpus, node.gpus));
  }
  Section nic = keys.section("nic");
  node.nic_bandwidth =
      nic.value_or("bandwidth", any_bandwidth(),
                   fmt::format("{}Gbps", 8 * (gpu.node.nic_bandwidth / gigabyte_per_second)));
  node.nics = nic.value_or("per_node", whole(1, 1024), std::to_string(node.gpus));
  if (node.nics > node.gpus)
    nic.fail("per_node",
             fmt::format(
                 "{} is more than one for each GPU. Write {}, with the bandwidth of a GPU's NICs added up.",
                 node.nics, node.gpus));
  nic.finish();
  return node;
}

Blueprint read_blueprint(Section& keys, Section& fabric, const Platform& platform) {
  Blueprint blueprint;
  blueprint.nodes = keys.required("nodes", whole(1, limits::gpus), "64");
  blueprint.node = read_node(keys, platform.gpu);
  if (1.0 * blueprint.nodes * blueprint.node.gpus > limits::gpus) {
    keys.fail("nodes",
              fmt::format("{} GPUs is past the limit of {}. Use fewer nodes.",
                          show_whole(1.0 * blueprint.nodes * blueprint.node.gpus), show_whole(limits::gpus)));
  }
  const auto ratio = between(parse_ratio, "1", "10000");
  blueprint.switch_radix = platform.network.switch_radix;
  blueprint.topology = fabric.value_or("topology", row_of(topologies()), "rail-optimized");
  blueprint.oversubscription = fabric.value_or("oversubscription", ratio, "1");
  blueprint.pod_oversubscription = fabric.value_or("pod_oversubscription", ratio, "1");
  blueprint.nodes_per_leaf = fabric.optional("nodes_per_leaf", whole(1, limits::gpus));
  blueprint.gpus_per_pod = fabric.optional("gpus_per_pod", whole(blueprint.node.gpus, limits::gpus));
  if (blueprint.gpus_per_pod.value_or(0) % blueprint.node.gpus != 0) {
    fabric.fail("gpus_per_pod", fmt::format("{} is not a whole number of nodes. Use a multiple of {}.",
                                            *blueprint.gpus_per_pod, blueprint.node.gpus));
  }
  return blueprint;
}

void warn_of_idle_keys(const Blueprint& blueprint, const Platform& platform, Reading& reading) {
  const BillOfMaterials parts = platform.parts();
  if (blueprint.oversubscription > 1 && parts.tiers < 2)
    reading.warnings.emplace_back(
        "fabric.oversubscription changes nothing here: no leaf has uplinks. Set fabric.nodes_per_leaf.");
  if (blueprint.pod_oversubscription > 1 && parts.tiers < 3)
    reading.warnings.emplace_back(
        "fabric.pod_oversubscription changes nothing here: the cluster is one pod. Set fabric.gpus_per_pod.");
}

/// An assumption. Llama 3's store gave 0.7 GB/s for each node of its cluster, and BLOOM's 1.2.
Bandwidth usual_store_bandwidth(int nodes) { return gigabyte_per_second * std::max(nodes, 10); }

/// Every default here is an assumption.
Storage read_storage(Section keys, int nodes) {
  const std::string usual = exactly(usual_store_bandwidth(nodes));
  Storage storage;
  storage.write_bandwidth = keys.value_or("write_bandwidth", any_bandwidth(), usual);
  storage.read_bandwidth =
      keys.value_or("read_bandwidth", any_bandwidth(),
                    keys.has("write_bandwidth") ? exactly(storage.write_bandwidth) : usual);
  storage.file_creates_per_s =
      keys.value_or("file_creates_per_s", between(parse_number, "0.001", "1e15"), "50000");
  storage.node_bandwidth = keys.value_or("node_bandwidth", any_bandwidth(), "400Gbps");
  storage.local_bandwidth = keys.value_or("local_bandwidth", any_bandwidth(), "12GB/s");
  keys.finish();
  return storage;
}

/// A preset's node, scaled to the GPUs that this platform's nodes have.
double node_scale(const Platform& platform) {
  return 1.0 * platform.fabric.gpus_per_node() / platform.gpu.node.gpus;
}

PowerRatings read_power(Section keys, const Platform& platform) {
  const auto rating = between(parse_power, "0", "100GW");
  PowerRatings power;
  const Gpu& gpu = platform.gpu;
  power.node =
      keys.value_or("node", between(parse_power, "1W", "10MW"),
                    show((gpu.node.host_power + gpu.max_power * gpu.node.gpus) * node_scale(platform)));
  // Assumptions: 12 W a switch port, and a 400G optical module.
  power.per_switch = keys.value_or("switch", rating, fmt::format("{}W", 12 * platform.network.switch_radix));
  power.per_transceiver = keys.value_or("transceiver", rating, "8W");
  power.pue = keys.value_or("pue", between(parse_number, "1", "5"), "1.3");
  power.nodes_per_rack =
      keys.value_or("nodes_per_rack", whole(1, 1000), std::to_string(platform.gpu.node.per_rack));
  power.limit = keys.optional("limit", rating);
  keys.finish();
  return power;
}

Prices read_prices(Section keys, const Platform& platform) {
  const auto price = between(parse_dollars, "0", "1B");
  Prices prices;
  prices.gpu_hour = keys.optional("gpu_hour", price);
  for (const char* key : {"node", "life"}) {
    if (keys.raw(key) != nullptr && prices.gpu_hour)
      keys.fail(key, "is for owning, and gpu_hour is for renting. Keep one of them.");
  }
  // Every default is a placeholder. Rent is taken to include the electricity.
  prices.kwh = keys.value_or("kwh", price, prices.gpu_hour ? "0" : "0.08");
  if (!prices.gpu_hour) {
    prices.node = keys.value_or(
        "node", price, fmt::format("{:.0f}", (platform.gpu.node.price * node_scale(platform)).value()));
    prices.life = keys.value_or("life", between(parse_duration, "1d", "100y"), "5y");
  }
  const int port_price = platform.network.transport == Transport::roce ? 350 : 500;
  prices.per_switch =
      keys.value_or("switch", price, std::to_string(port_price * platform.network.switch_radix));
  prices.per_transceiver = keys.value_or("transceiver", price, "600");
  prices.per_cable = keys.value_or("cable", price, "100");
  keys.finish();
  return prices;
}

void read_site(Section& keys, Platform& platform) {
  platform.storage = read_storage(keys.section("storage"), platform.fabric.node_count());
  platform.power = read_power(keys.section("power"), platform);
  platform.prices = read_prices(keys.section("cost"), platform);
  keys.finish();
}

const Tree* at_path(const Tree& tree, std::string_view path) {
  const Tree* value = &tree;
  for (const std::string_view key : split(path, '.')) value = value != nullptr ? value->find(key) : nullptr;
  return value;
}

/// Whether the key was set on top of the file.
bool is_overridden(const Tree& tree, const XmlPlatform& xml, std::string_view key) {
  const Tree* value = at_path(tree, key);
  return value != nullptr && value->place.source != xml.source;
}

/// In an XML platform the links say how fast NVLink is, whatever the GPU.
void check_nvlink_is_unchanged(const Tree& tree, const XmlPlatform& xml, const Gpu& gpu, Reading& reading) {
  if (is_overridden(tree, xml, "gpu.nvlink_bandwidth")) {
    Section(Tree::map(at_path(tree, "gpu.nvlink_bandwidth")->place), "platform", reading)
        .fail("gpu.nvlink_bandwidth",
              fmt::format("cannot change the links in {}. Edit them, or use a blueprint.", xml.source->name));
  }
  Bandwidth fastest;
  for (const Link& link : xml.fabric.links)
    fastest = std::max(fastest, link.tier == Tier::nvlink ? link.bandwidth : fastest);
  if ((is_overridden(tree, xml, "gpu") || is_overridden(tree, xml, "gpu.base")) && fastest > Bandwidth() &&
      fastest != gpu.nvlink_bandwidth) {
    reading.warnings.push_back(fmt::format("the NVLink links in {} keep their {}, though {} has {}.",
                                           xml.source->name, show(fastest), gpu.name,
                                           show(gpu.nvlink_bandwidth)));
  }
}

/// With `xml`, the wiring is the file's; otherwise it is generated.
Platform assemble(const Tree& tree, XmlPlatform* xml, Reading& reading, const StockLoader& load_stock) {
  Section keys(tree, "platform", reading);
  if (!keys.has("gpu")) {
    if (xml == nullptr) keys.fail_missing("gpu", "h100-sxm");
    reading.warnings.push_back(
        fmt::format("{} names no GPU, so h100-sxm is assumed. Choose with {{base: FILE, gpu: NAME}}.",
                    xml->source->name));
  }
  Platform platform;
  platform.gpu = read_gpu(keys);
  Section fabric = keys.section("fabric");
  platform.network = read_network(fabric);
  if (xml == nullptr) {
    const Blueprint blueprint = read_blueprint(keys, fabric, platform);
    fabric.finish();
    platform.fabric = build_fabric(blueprint);
    warn_of_idle_keys(blueprint, platform, reading);
  } else {
    for (const std::string_view key : wiring_keys) {
      if (const Tree* value = at_path(tree, key)) {
        Section(Tree::map(value->place), "platform", reading)
            .fail(key, fmt::format("cannot change the wiring in {}, which was edited or not made from a "
                                   "blueprint. Edit its links, or use a blueprint.",
                                   xml->source->name));
      }
    }
    fabric.finish();
    check_nvlink_is_unchanged(tree, *xml, platform.gpu, reading);
    platform.stock_xml = std::move(xml->stock_xml);
    platform.fabric = platform.stock_xml.empty() ? std::move(xml->fabric)
                                                 : load_stock(platform.stock_xml, xml->source->name);
    if (!platform.stock_xml.empty() &&
        (platform.network.in_network_reduction || platform.network.routing == Routing::ecmp)) {
      fabric.fail(platform.network.in_network_reduction ? "in_network_reduction" : "routing",
                  "is not supported on a stock SimGrid platform, which brings its own routes. Remove it.");
    }
  }
  read_site(keys, platform);
  return platform;
}

bool overrides_wiring(const Tree& tree, const XmlPlatform& xml) {
  const auto is_changed = [&](std::string_view key) { return is_overridden(tree, xml, key); };
  return std::ranges::any_of(wiring_keys, is_changed) ||
         std::ranges::any_of(std::array{"gpu", "gpu.nvlink_bandwidth", "fabric.switch_radix"}, is_changed);
}

/// The file always has a disk, but one that was a default should follow the new size.
void forget_default_store(Tree& blueprint, const XmlPlatform& xml) {
  const auto is_default = [&](const std::string& key) {
    const Tree* value = at_path(blueprint, key);
    return value != nullptr && value->place.source == xml.source &&
           parse_bandwidth(value->text) == usual_store_bandwidth(xml.fabric.node_count());
  };
  if (!is_default("storage.write_bandwidth") || !is_default("storage.read_bandwidth")) return;
  for (const char* key : {"storage.write_bandwidth", "storage.read_bandwidth"}) blueprint.set(key, Tree());
}

bool is_as_generated(const XmlPlatform& xml) {
  if (xml.generated_from.find("nodes") == nullptr) return false;
  Reading unused;
  return assemble(merge(xml.generated_from, xml.properties), nullptr, unused, {}).fabric == xml.fabric;
}

}  // namespace

Platform complete_platform(Survey survey, const Tree& settings, Reading& reading) {
  Section keys(settings, "platform", reading);
  Platform platform;
  platform.gpu = read_gpu(keys);
  Section fabric = keys.section("fabric");
  platform.network = read_network(fabric);
  const NodeDesign node = read_node(keys, platform.gpu);
  if (survey.has_cables && fabric.has("oversubscription"))
    fabric.fail("oversubscription", "the file already tells each uplink. Remove it.");
  const double oversubscription =
      survey.has_cables ? 1 : fabric.value_or("oversubscription", between(parse_ratio, "1", "10000"), "1");
  fabric.finish();
  if (survey.has_cables && keys.has("nic"))
    keys.fail("nic", "the file already tells each NIC and its speed. Remove it.");
  if (!keys.has("gpu"))
    reading.notes.push_back(
        fmt::format("The file does not name the GPU; assumed {}. Choose with --gpu.", platform.gpu.name));
  platform.fabric = build_from_survey(std::move(survey), node, oversubscription, reading.notes);
  read_site(keys, platform);
  return platform;
}

bool is_wiring_key(std::string_view key) { return std::ranges::count(wiring_keys, key) > 0; }

Platform read_platform(const Tree& tree, Reading& reading, const StockLoader& load_stock) {
  std::optional<XmlPlatform> xml;
  const auto load = [&](const std::filesystem::path& path) {
    if (!is_xml_file(path)) return load_yaml_file(path);
    xml = read_platform_xml(read_text(path, limits::xml_bytes), printable(path.string()), reading.warnings);
    return xml->properties;
  };
  const Tree resolved = resolve(tree, Presets::none, "platform", load).tree;
  if (!xml) return assemble(resolved, nullptr, reading, load_stock);
  // An untouched generated file is as good as its blueprint, so it can be rewired.
  if (overrides_wiring(resolved, *xml) && is_as_generated(*xml)) {
    Tree blueprint = merge(xml->generated_from, resolved);
    forget_default_store(blueprint, *xml);
    return assemble(blueprint, nullptr, reading, load_stock);
  }
  return assemble(resolved, &*xml, reading, load_stock);
}

}  // namespace trainsim
