
#include <fstream>
#include <utility>

#include "models/fabric/lanes.hpp"
#include "models/limits.hpp"
#include "sim/formats/platform/xml.hpp"
#include "sim/formats/platform/xml_document.hpp"
#include "sim/keys/parsers.hpp"

namespace trainsim {
namespace {

/// Turns a flat zone of one-hop routes into a Fabric. Routers carry no properties, so what each one is
/// follows from the tiers of its links.
class FabricReader {
 public:
  explicit FabricReader(const XmlDocument& document) : document_(document) {}

  Fabric read() {
    read_breakout();
    for (const pugi::xml_node element : document_.zone().children()) {
      if (is_named(element, "host")) add_host(element);
      if (is_named(element, "router")) add_vertex(element, Kind::unknown, absent);
      if (is_named(element, "link")) add_cable(element);
      if (is_named(element, "zone") || is_named(element, "cluster"))
        document_.fail(element, "a platform with tier properties is one flat zone. Move its contents out.");
    }
    if (fabric_.gpus.empty()) document_.fail(document_.zone(), "has no GPU. Add a <host> for each.");
    for (const pugi::xml_node route : document_.zone().children("route")) lay(route);
    for (const Cable& cable : cables_) classify_ends(cable);
    for (Vertex& vertex : vertices_) {
      if (vertex.kind == Kind::fabric_switch)
        vertex.index = fabric_.add_switch(std::string(attribute_of(vertex.element, "id")), 0);
    }
    for (const Tier tier : {Tier::nic, Tier::pcie, Tier::nvlink, Tier::spine}) {
      for (const Cable& cable : cables_) {
        if (cable.link != absent && std::min(fabric_.links[cable.link].tier, Tier::spine) == tier)
          connect(cable, tier);
      }
    }
    number_domains();
    number_rails();
    fabric_.derive_levels();
    check_sides();
    if (fabric_.site_of_node.back() == 0) fabric_.site_of_node.clear();
    return std::move(fabric_);
  }

 private:
  enum class Kind { gpu, nic, nvswitch, fabric_switch, storage, unknown };
  struct Vertex {
    pugi::xml_node element;
    Kind kind;
    int index;
  };
  struct Cable {
    pugi::xml_node element;
    int link;  ///< Absent for storage.
    std::array<int, 2> ends{absent, absent};
  };

  template <class Parse>
  auto property(pugi::xml_node element, std::string_view id, const Parse& parse,
                std::string_view usual) const {
    const std::string_view text = property_of(element, id);
    try {
      return parse(text.empty() ? usual : text);
    } catch (const BadValue& error) {
      document_.fail(element, "property {}: {}", id, error.what());
    }
  }

  void read_breakout() {
    const auto read = [&](const char* name, const auto& parse) {
      return property(document_.zone(), fmt::format("{}{}", breakout_prefix, name), parse, "1");
    };
    fabric_.breakout = {read("ports", whole(1, most_ports)), read("planes", whole(1, most_ports)),
                        read("uplink_ports", between(parse_number, "0.01", "65536"))};
    if (fabric_.breakout.ports % fabric_.breakout.planes != 0)
      document_.fail(document_.zone(), "breakout.planes must divide breakout.ports. {}",
                     nearest_divisors(fabric_.breakout.ports, fabric_.breakout.planes).text());
  }

  void check_sides() const {
    for (const Cable& cable : cables_) {
      if (cable.link == absent) continue;
      const Link& link = fabric_.links[cable.link];
      if (const int sides = fabric_.breakout.sides(link.tier); link.cables % sides != 0)
        document_.fail(cable.element, "its cables must divide evenly among {} leaves or planes. {}", sides,
                       nearest_multiples(link.cables, sides).text());
    }
  }

  void add_vertex(pugi::xml_node element, Kind kind, int index) {
    vertex_named_.emplace(attribute_of(element, "id"), static_cast<int>(vertices_.size()));
    vertices_.push_back({element, kind, index});
  }

  void add_host(pugi::xml_node host) {
    if (lowercase(property_of(host, "role")) == "storage") return add_vertex(host, Kind::storage, absent);
    const std::string_view node =
        property_of(host, "node").empty() ? attribute_of(host, "id") : property_of(host, "node");
    if (fabric_.node_names.empty() || fabric_.node_names.back() != node) {
      if (!seen_nodes_.emplace(node, 0).second)
        document_.fail(host, "is apart from the other GPUs of node {}. List a node's hosts together.",
                       in_quotes(node));
      fabric_.node_names.emplace_back(node);
      const int last = fabric_.site_of_node.empty() ? absent : fabric_.site_of_node.back();
      const int site = property(host, "site", site_number_, "0");
      if (site != last && site != last + 1)
        document_.fail(host,
                       "is out of order. List the hosts of site 0 first, then those of site 1, and so on.");
      fabric_.site_of_node.push_back(site);
    }
    add_vertex(host, Kind::gpu, fabric_.gpu_count());
    fabric_.gpus.push_back({.node = static_cast<int>(fabric_.node_names.size()) - 1, .domain = absent});
    gpu_elements_.push_back(host);
  }

  void add_cable(pugi::xml_node element) {
    const std::string tier = lowercase(property_of(element, "tier"));
    if (tier.empty())
      document_.fail(element,
                     R"(has no tier, as the other links do. Add one such as <prop id="tier" value="nic"/>.)");
    cable_named_.emplace(attribute_of(element, "id"), static_cast<int>(cables_.size()));
    cables_.push_back(
        {element, tier == "storage"
                      ? absent
                      : fabric_.add_link(
                            {document_.bandwidth(element, "bandwidth"), document_.latency(element, "latency"),
                             property(element, "cables", cable_count_, "1"),
                             property(element, "tier", one_of<Tier>, ""), document_.sharing(element)})});
  }

  void lay(pugi::xml_node route) {
    const pugi::xml_node hop = route.child("link_ctn");
    if (!hop.next_sibling("link_ctn").empty())
      document_.fail(
          route,
          "crosses several links. With tier properties each route is one hop; put a <router> between them.");
    if (lowercase(attribute_of(route, "symmetrical")) == "no")
      document_.fail(route, "one-way routes are not supported with tier properties. Remove symmetrical.");
    const auto source = vertex_named_.find(attribute_of(route, "src"));
    const auto destination = vertex_named_.find(attribute_of(route, "dst"));
    const auto named = cable_named_.find(attribute_of(hop, "id"));
    if (source == vertex_named_.end() || destination == vertex_named_.end() || named == cable_named_.end() ||
        source == destination)
      document_.fail(route, "must join two different hosts or routers by a link of this zone. Correct it.");
    Cable& cable = cables_[named->second];
    if (cable.ends[0] != absent)
      document_.fail(route, "uses a link that another route has. Give each hop its own link.");
    cable.ends = {source->second, destination->second};
  }

  void classify_ends(const Cable& cable) {
    if (cable.link == absent) return;
    if (cable.ends[0] == absent)
      document_.fail(cable.element, "is in no route. Add a <route> over it, or remove it.");
    const Tier tier = fabric_.links[cable.link].tier;
    for (const int end : cable.ends) {
      Kind& kind = vertices_[end].kind;
      // A router on a nic link is a switch unless a pcie link, before or after, shows it to be the NIC.
      if (kind == Kind::unknown || (kind == Kind::fabric_switch && tier == Tier::pcie)) {
        kind = tier == Tier::nvlink ? Kind::nvswitch : tier == Tier::pcie ? Kind::nic : Kind::fabric_switch;
      }
    }
  }

  /// The cable's ends as (lower, upper), if they are of these kinds.
  std::optional<std::pair<Vertex*, Vertex*>> joining(const Cable& cable, Kind lower, Kind upper) {
    Vertex* first = &vertices_[cable.ends[0]];
    Vertex* second = &vertices_[cable.ends[1]];
    if (first->kind != lower) std::swap(first, second);
    if (first->kind != lower || second->kind != upper) return std::nullopt;
    return std::pair{first, second};
  }

  void set_once(int& field, int value, const Cable& cable) const {
    if (field != absent)
      document_.fail(cable.element,
                     "is a second link of its tier on one GPU or NIC, which is not supported. Write one link "
                     "with their bandwidths added up.");
    field = value;
  }

  int add_nic(const Cable& cable, int leaf) {
    fabric_.nics.push_back({cable.link, leaf,
                            property_of(cable.element, "rail").empty()
                                ? absent
                                : property(cable.element, "rail", rail_number_, "")});
    return static_cast<int>(fabric_.nics.size()) - 1;
  }

  void connect(const Cable& cable, Tier tier) {
    const auto nic_to_leaf = joining(cable, Kind::nic, Kind::fabric_switch);
    const auto gpu_to_leaf = joining(cable, Kind::gpu, Kind::fabric_switch);
    const auto gpu_to_nic = joining(cable, Kind::gpu, Kind::nic);
    const auto gpu_to_nvswitch = joining(cable, Kind::gpu, Kind::nvswitch);
    const auto trunk = joining(cable, Kind::fabric_switch, Kind::fabric_switch);
    if (tier == Tier::nic && nic_to_leaf) {
      set_once(nic_to_leaf->first->index, add_nic(cable, nic_to_leaf->second->index), cable);
    } else if (tier == Tier::nic && gpu_to_leaf) {
      set_once(fabric_.gpus[gpu_to_leaf->first->index].nic, add_nic(cable, gpu_to_leaf->second->index),
               cable);
    } else if (tier == Tier::pcie && gpu_to_nic) {
      if (gpu_to_nic->second->index == absent)
        document_.fail(gpu_to_nic->second->element,
                       "is a NIC with no link to a leaf. Add one with tier nic.");
      GpuSite& site = fabric_.gpus[gpu_to_nic->first->index];
      set_once(site.nic, gpu_to_nic->second->index, cable);
      site.pcie = cable.link;
    } else if (tier == Tier::nvlink && gpu_to_nvswitch) {
      GpuSite& site = fabric_.gpus[gpu_to_nvswitch->first->index];
      set_once(site.nvlink, cable.link, cable);
      site.domain = static_cast<int>(gpu_to_nvswitch->second - vertices_.data());
    } else if (tier == Tier::spine && trunk) {
      fabric_.trunks.push_back({cable.link, trunk->first->index, trunk->second->index});
    } else {
      document_.fail(cable.element,
                     "its tier does not suit its ends. nvlink joins a GPU to an NVSwitch router, pcie a GPU "
                     "to a NIC router, nic a NIC or GPU to a leaf, and spine, core and site join switches.");
    }
  }

  void number_domains() {
    int domains = 0;
    for (GpuSite& site : fabric_.gpus) {
      if (site.domain != absent && vertices_[site.domain].index == absent)
        vertices_[site.domain].index = domains++;
      site.domain = site.domain == absent ? domains++ : vertices_[site.domain].index;
    }
    for (int gpu = 0; domains > 1 && gpu < fabric_.gpu_count(); ++gpu) {
      if (fabric_.gpus[gpu].nic == absent)
        document_.fail(gpu_elements_[gpu],
                       "has no route to a NIC, so it cannot reach other domains. Add a pcie link to its own "
                       "or a neighbour's.");
    }
  }

  /// Unless the file says otherwise, a node's first leaf is rail 0, its second rail 1, and so on.
  void number_rails() {
    std::map<int, int> rail_of_leaf;
    int node = absent;
    for (const GpuSite& site : fabric_.gpus) {
      if (std::exchange(node, site.node) != site.node) rail_of_leaf.clear();
      if (site.nic == absent) continue;
      Nic& nic = fabric_.nics[site.nic];
      if (nic.rail == absent)
        nic.rail = rail_of_leaf.try_emplace(nic.leaf, static_cast<int>(rail_of_leaf.size())).first->second;
    }
  }

  const XmlDocument& document_;
  const Parser<int> cable_count_ = whole(1, limits::switch_cables);
  const Parser<int> rail_number_ = whole(0, 1024);
  const Parser<int> site_number_ = whole(0, limits::sites - 1);
  Fabric fabric_;
  std::vector<Vertex> vertices_;
  std::vector<Cable> cables_;
  std::vector<pugi::xml_node> gpu_elements_;
  std::unordered_map<std::string_view, int> vertex_named_;
  std::unordered_map<std::string_view, int> cable_named_;
  std::unordered_map<std::string_view, int> seen_nodes_;
};

bool has_tiers(pugi::xml_node zone) {
  return !zone.find_child([](pugi::xml_node child) {
                return is_named(child, "link") && !property_of(child, "tier").empty();
              })
              .empty();
}

void read_properties(const XmlDocument& document, bool is_stock, XmlPlatform& platform) {
  for (const pugi::xml_node property : document.zone().children("prop")) {
    const std::string key = canonical(attribute_of(property, "id"));
    const std::string_view section = split(key, '.').front();
    // A stock platform's properties may be meant for another simulator.
    if (is_stock && section != "gpu" && section != "fabric" && section != "storage" && section != "power" &&
        section != "cost")
      continue;
    if (key.starts_with(breakout_prefix)) continue;
    const Tree value =
        Tree::scalar(std::string(attribute_of(property, "value")), document.place_of(property));
    if (key.starts_with(generated_prefix)) {
      platform.generated_from.set(key.substr(generated_prefix.size()), value);
    } else {
      platform.properties.set(key, value);
    }
  }
}

/// The store is as fast as the slower of its disk and its link.
void read_store(const XmlDocument& document, XmlPlatform& platform) {
  const auto with = [&](std::string_view tag, std::string_view id) {
    return document.zone().find_child([&](pugi::xml_node child) {
      return is_named(child, tag) && lowercase(property_of(child, id)) == "storage";
    });
  };
  const pugi::xml_node disk = with("host", "role").child("disk");
  const pugi::xml_node link = with("link", "tier");
  if (disk.empty()) return;
  for (const auto& [key, attribute] :
       {std::pair{"storage.write_bandwidth", "write_bw"}, {"storage.read_bandwidth", "read_bw"}}) {
    const Bandwidth rate =
        std::min(document.bandwidth(disk, attribute),
                 document.bandwidth(link.empty() ? disk : link, link.empty() ? attribute : "bandwidth"));
    platform.properties.set(key, Tree::scalar(fmt::format("{}B/s", rate.value()), document.place_of(disk)));
  }
}

}  // namespace

bool is_xml_file(const std::filesystem::path& path) {
  if (lowercase(path.extension().string()) == ".xml") return true;
  if (!std::filesystem::is_regular_file(path)) return false;
  std::string start(64, ' ');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return trim(decode_text(start, path.string()).text).starts_with('<');
}

XmlPlatform read_platform_xml(std::string text, const std::string& file, Remarks& remarks) {
  XmlPlatform platform;
  platform.source = std::make_shared<const Source>(Source{file, std::filesystem::path(file).parent_path()});
  XmlDocument document(std::move(text), platform.source, remarks);
  platform.properties = platform.generated_from = Tree::map(document.place_of(document.zone()));
  const bool is_stock = !has_tiers(document.zone());
  read_properties(document, is_stock, platform);
  if (is_stock) {
    platform.stock_xml = document.for_simgrid();
  } else {
    read_store(document, platform);
    platform.fabric = FabricReader(document).read();
  }
  return platform;
}

}  // namespace trainsim
