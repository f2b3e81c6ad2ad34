#include "sim/formats/platform/platform.hpp"

#include "models/limits.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

/// The blueprint keys that in an XML platform the links decide.
std::vector<std::string> wiring_paths() {
  Blueprint unused;
  const Gpu gpu;
  std::vector<std::string> paths{"nodes", "nodes_per_domain"};
  for (const Key& key : node_keys(unused.node, gpu)) {
    if (!key.open) paths.emplace_back(key.name);
    for (const Key& inner : key.open ? key.open() : Keys())
      paths.push_back(fmt::format("{}.{}", key.name, inner.name));
  }
  for (const Key& key : wiring_keys(unused)) paths.push_back(fmt::format("fabric.{}", key.name));
  for (const Key& key : sites_keys(unused.sites, true)) paths.push_back(fmt::format("sites.{}", key.name));
  return paths;
}

/// The keys that every platform has, however it is wired.
struct PlatformSections {
  Platform platform;
  Section keys, fabric, sites;

  PlatformSections(Tree tree, Reading& reading)
      : keys(std::move(tree), "platform", reading),
        fabric(keys.section("fabric")),
        sites(keys.section("sites")) {
    platform.gpu = read_gpu(keys);
    const Tree* transport = fabric.tree().find("transport");
    const bool is_roce = transport != nullptr && canonical(transport->text) == name_of(Transport::roce);
    fabric.read(network_keys(platform.network, is_roce)).read(state_keys(platform.state));
    sites.read(window_keys(platform.network));
    platform.network.has_own_efficiency = fabric.has("efficiency");
    platform.network.has_own_jitter = fabric.has("jitter");
  }
};

/// All that follows the wiring.
void read_site(Section& keys, Section& fabric, Platform& platform) {
  read_degradation(fabric, platform);

  const Section cost = keys.section("cost");
  for (const char* key : {"node", "nic", "life", "facility", "capital", "support"}) {
    if (cost.has(key) && cost.has("gpu_hour"))
      cost.fail_with_cures(key, "is for owning, and gpu_hour is for renting. Keep one of them.",
                           {{"Own the cluster", {{cost.path_of("gpu_hour"), "null"}}},
                            {"Rent it", {{cost.path_of(key), "null"}}}});
  }
  keys.read(site_keys(platform, {cost.has("gpu_hour"), cost.has("nic")})).finish();
  platform.prices.is_node_quoted = cost.has("node");
  const Section storage = keys.section("storage");
  platform.storage.has_write_rating = storage.has("write_bandwidth");
  platform.storage.has_read_rating = storage.has("read_bandwidth") || storage.has("write_bandwidth");
  remark_on_fabric(platform, keys.reading());
  const int gpus = platform.fabric.gpus_per_node();
  if (const std::string key = keys.path_of("power") + ".node";
      platform.power.node < 0.99 * platform.gpu.max_power * gpus)
    keys.reading().warn(Concern::doubtful_input, key,
                        "{} is {}, less than its {} of {} each. They are counted as drawing less, but not as "
                        "slower. Raise it, or lower the GPU's max_power.",
                        key, show(platform.power.node), counted(gpus, "GPU"), show(platform.gpu.max_power));
}

/// Whether the key was set on top of the file.
bool is_overridden(const Tree& tree, const XmlPlatform& xml, std::string_view key) {
  const Tree* value = tree.at_path(key);
  return value != nullptr && value->place.source != xml.source;
}

/// In an XML platform the links say how fast NVLink is, whatever the GPU.
void check_nvlink_is_unchanged(const Tree& tree, const XmlPlatform& xml, const Gpu& gpu, Reading& reading) {
  if (is_overridden(tree, xml, "gpu.nvlink_bandwidth")) {
    Section(Tree::map(tree.at_path("gpu.nvlink_bandwidth")->place), "platform", reading)
        .fail("gpu.nvlink_bandwidth", "cannot change the links in {}. Edit them, or use a blueprint.",
              xml.source->name);
  }
  Bandwidth fastest;
  for (const Link& link : xml.fabric.links)
    fastest = std::max(fastest, link.tier == Tier::nvlink ? link.bandwidth : fastest);
  if ((is_overridden(tree, xml, "gpu") || is_overridden(tree, xml, "gpu.base")) && fastest > Bandwidth() &&
      fastest != gpu.nvlink_bandwidth)
    reading.warn(Concern::no_effect, "platform.gpu",
                 "the NVLink links in {} keep their {}, though {} has {}.", xml.source->name, show(fastest),
                 gpu.name, show(gpu.nvlink_bandwidth));
}

/// With `xml`, the wiring is the file's; otherwise it is generated.
Platform assemble(const Tree& tree, XmlPlatform* xml, Reading& reading, const StockLoader& load_stock) {
  if (tree.find("gpu") == nullptr) {
    if (xml == nullptr) Section(tree, "platform", reading).fail_missing("gpu", "h100-sxm");
    reading.warn(Concern::assumed, "platform.gpu",
                 "{} names no GPU, so h100-sxm is assumed. Choose with {{base: FILE, gpu: NAME}}.",
                 xml->source->name);
  }
  auto [platform, keys, fabric, sites] = PlatformSections(tree, reading);
  if (xml == nullptr) {
    platform.fabric = build_checked(read_blueprint(keys, fabric, sites, platform), fabric);
  } else {
    for (const std::string& key : wiring_paths()) {
      if (const Tree* value = tree.at_path(key)) {
        Section(Tree::map(value->place), "platform", reading)
            .fail(key,
                  "cannot change the wiring in {}, which was edited or not made from a blueprint. Edit its "
                  "links, or use a blueprint.",
                  xml->source->name);
      }
    }
    fabric.finish();
    sites.finish();
    check_nvlink_is_unchanged(tree, *xml, platform.gpu, reading);
    platform.stock_xml = std::move(xml->stock_xml);
    platform.fabric = platform.stock_xml.empty() ? std::move(xml->fabric)
                                                 : load_stock(platform.stock_xml, xml->source->name);
    if (!platform.stock_xml.empty() && !fabric.has("routing")) platform.network.routing = Routing::adaptive;
    if (!platform.stock_xml.empty() &&
        (platform.network.in_network_reduction || platform.network.routing == Routing::ecmp))
      fabric.fail(platform.network.in_network_reduction ? "in_network_reduction" : "routing",
                  "is not supported on a stock SimGrid platform, which brings its own routes. Remove it.");
  }
  read_site(keys, fabric, platform);
  return std::move(platform);
}

/// Whether the key, or a map that holds it, is set to null.
bool is_taken_back(const Tree& tree, std::string_view key) {
  const std::string_view name = split(key, '.').front();
  return std::ranges::any_of(tree.children, [&](const Tree& child) {
    return canonical(child.key) == name &&
           (child.kind == Tree::Kind::null ||
            (name != key && is_taken_back(child, key.substr(name.size() + 1))));
  });
}

bool overrides_wiring(const Tree& tree, const XmlPlatform& xml) {
  const auto is_changed = [&](std::string_view key) {
    return is_overridden(tree, xml, key) || is_taken_back(tree, key);
  };
  return std::ranges::any_of(wiring_paths(), is_changed) ||
         std::ranges::any_of(std::array{"gpu", "gpu.nvlink_bandwidth", "fabric.switch_radix"}, is_changed);
}

/// The file always has a disk, but one that was a default should follow the new size.
void forget_default_store(Tree& blueprint, const XmlPlatform& xml) {
  const auto is_default = [&](const std::string& key) {
    const Tree* value = blueprint.at_path(key);
    return value != nullptr && value->place.source == xml.source &&
           parse_bandwidth(value->text) == usual_store_bandwidth(xml.fabric.node_count());
  };
  if (!is_default("storage.write_bandwidth") || !is_default("storage.read_bandwidth")) return;
  for (const char* key : {"storage.write_bandwidth", "storage.read_bandwidth"}) blueprint.set(key, Tree());
}

bool is_as_generated(const XmlPlatform& xml) {
  if (xml.generated_from.find("nodes") == nullptr) return false;
  Reading unused;
  auto [platform, keys, fabric, sites] = PlatformSections(merge(xml.generated_from, xml.properties), unused);
  Blueprint blueprint = read_blueprint(keys, fabric, sites, platform);
  // Files of format 1 may have filled every domain but the last.
  if (xml.fabric.largest_domain() == blueprint.node.nvlink_domain)
    blueprint.nodes_per_domain = ceil_div(blueprint.node.nvlink_domain, blueprint.node.gpus);
  Fabric generated = build_fabric(blueprint);
  // Files of format 1 may have fewer uplinks on a switch that is only partly filled.
  std::map<int, int> cables_below;
  std::map<int, int> most_at_level;
  for (const Nic& nic : xml.fabric.nics) cables_below[nic.leaf] += xml.fabric.links[nic.link].cables;
  for (const Trunk& trunk : xml.fabric.trunks)
    cables_below[trunk.upper] += xml.fabric.links[trunk.link].cables;
  for (const auto& [index, cables] : cables_below)
    most_at_level[xml.fabric.switches[index].level] =
        std::max(most_at_level[xml.fabric.switches[index].level], cables);
  for (const Trunk& trunk : xml.fabric.trunks) {
    if (trunk.link < std::ssize(generated.links) &&
        cables_below[trunk.lower] < most_at_level[xml.fabric.switches[trunk.lower].level])
      generated.links[trunk.link] = xml.fabric.links[trunk.link];
  }
  return generated == xml.fabric;
}

}  // namespace

Platform complete_platform(Survey survey, const Tree& settings, Reading& reading) {
  Tree given = settings;
  for (const char* key : {"gpus_per_node", "nvlink_domain"}) {
    if (survey.has_only_adapters && settings.find("gpus_per_node") == nullptr &&
        settings.find(key) == nullptr)
      given.set(key, Tree::scalar("1", settings.place));
  }
  if (survey.has_only_adapters)
    survey.doubts.emplace_back(
        "no adapter carries a host name, so each is taken as a node, and NVLink between them is missing. "
        "Start rdma-ndd on the hosts, and run ibnetdiscover again.");
  for (const std::string& doubt : survey.doubts)
    reading.warn(Concern::doubtful_input, "platform", "{}: {}", survey.file, doubt);
  auto [platform, keys, fabric, sites] = PlatformSections(given, reading);
  sites.finish();
  const NodeDesign node = read_node(keys, platform.gpu);
  if (survey.has_cables && fabric.has("oversubscription"))
    fabric.fail("oversubscription", "the file already tells each uplink. Remove it.");
  Blueprint assumed;
  if (!survey.has_cables) fabric.read({key_of(wiring_keys(assumed), &assumed.oversubscription)});
  fabric.finish();
  if (survey.has_cables && keys.has("nic"))
    keys.fail("nic", "the file already tells each NIC and its speed. Remove it.");
  if (node.ports > 1)
    keys.section("nic").fail("ports", "an imported NIC has one port. Remove it, or use a blueprint.");
  if (!keys.has("gpu"))
    reading.notes.push_back(
        fmt::format("The file does not name the GPU; assumed {}. Choose with --gpu.", platform.gpu.name));
  platform.fabric = build_from_survey(std::move(survey), node, assumed.oversubscription, reading.notes);
  read_site(keys, fabric, platform);
  return std::move(platform);
}

bool is_wiring_key(std::string_view key) { return std::ranges::count(wiring_paths(), key) > 0; }

Platform read_platform(const Tree& tree, Reading& reading, const StockLoader& load_stock) {
  std::optional<XmlPlatform> xml;
  const auto load = [&](const std::filesystem::path& path) {
    if (!is_xml_file(path)) return load_yaml_file(path);
    xml = read_platform_xml(read_text(path, limits::xml_bytes), printable(path.string()), reading);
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

Tree platform_named(const std::filesystem::path& path, const std::vector<std::string>& assignments) {
  const Place place = Place::in({printable(path.string())});
  const auto load = [](const std::filesystem::path& named) {
    return is_xml_file(named) ? Tree::map({}) : load_yaml_file(named);
  };
  const Tree file = load(path);
  const bool is_blueprint = file.find("nodes") != nullptr || file.find("gpu") != nullptr || !file.is_map();
  const Tree scenario = is_blueprint ? Tree() : resolve(file, Presets::none, "", load).tree;
  Tree tree = Tree::map(place);
  tree.set("platform", scenario.find("platform") != nullptr ? *scenario.find("platform")
                                                            : Tree::scalar(path.string(), place));
  for (const std::string& assignment : assignments) {
    // Here the key may start at the blueprint, or at the scenario as it does elsewhere.
    Tree given = Tree::map(place);
    apply_assignment(given, assignment, "--set");
    tree.set("platform", given.find("platform") != nullptr ? *given.find("platform") : given);
  }
  return tree.children.front();
}

}  // namespace trainsim
