#include "sim/formats/platform/xml_document.hpp"

#include <boost/pending/disjoint_sets.hpp>
#include <sstream>
#include <unordered_set>

#include "models/limits.hpp"
#include "sim/keys/parsers.hpp"

namespace trainsim {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}
bool is_zone(pugi::xml_node element) { return is_among(element.name(), {"zone", "AS"}); }
bool is_route(pugi::xml_node element) { return is_among(element.name(), {"route", "zoneRoute", "ASroute"}); }
bool is_point(pugi::xml_node element) {
  return is_zone(element) || is_among(element.name(), {"host", "router", "cluster", "cabinet"});
}

const std::vector<std::string>& known_elements() {
  static const std::vector<std::string> names{
      "link_ctn",      "prop",      "link",    "route",       "host",
      "router",        "zone",      "AS",      "cluster",     "cabinet",
      "disk",          "zoneRoute", "ASroute", "bypassRoute", "bypassZoneRoute",
      "bypassASroute", "host_link", "backbone"};
  return names;
}

void normalise_units(const XmlDocument& document, pugi::xml_node element) {
  if (is_named(element, "link") && element.attribute("latency").empty()) element.append_attribute("latency");
  for (pugi::xml_attribute attribute : element.attributes()) {
    const std::string_view name = attribute.name();
    if (name == "bandwidth" || name == "limiter_link" || name == "bw" || name.ends_with("_bw")) {
      if (plain_number(attribute.value()) != 0.0)
        attribute = fmt::format("{}Bps", document.bandwidth(element, attribute.name()).value()).c_str();
    } else if (name == "latency" || name == "lat" || name.ends_with("_lat")) {
      attribute = fmt::format("{}s", document.latency(element, attribute.name()).value()).c_str();
    }
  }
  for (const pugi::xml_node child : element.children()) normalise_units(document, child);
}

}  // namespace

std::string_view property_of(pugi::xml_node element, std::string_view id) {
  for (const pugi::xml_node property : element.children("prop")) {
    if (canonical(attribute_of(property, "id")) == id) return trim(attribute_of(property, "value"));
  }
  return {};
}

XmlDocument::XmlDocument(std::string text, std::shared_ptr<const Source> source, Remarks& remarks)
    : text_(std::move(text)), source_(std::move(source)) {
  if (static_cast<std::size_t>(std::ranges::count(text_, '<') + std::ranges::count(text_, '\n')) >
          2 * limits::xml_tags ||
      static_cast<std::size_t>(std::ranges::count(text_, '=')) > 2 * limits::xml_tags)
    throw InputError("{}: is past the limit of {} tags. Use a blueprint.", source_->name,
                     show_whole(limits::xml_tags));
  for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
    line_ends_.push_back(static_cast<std::ptrdiff_t>(at));
  if (const std::size_t entity = text_.find("<!ENTITY"); entity != std::string::npos) {
    throw InputError(place_at(static_cast<std::ptrdiff_t>(entity)).at(),
                     "<!ENTITY>: entities are not supported. Write the values out.");
  }
  const pugi::xml_parse_result parsed =
      document_.load_buffer_inplace(text_.data(), text_.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed)
    throw InputError(place_at(parsed.offset).at(),
                     "this is not valid XML ({}). Check the tags and quotes here.", parsed.description());
  if (!is_named(root(), "platform"))
    fail(root(), "a SimGrid platform starts with <platform version=\"4.1\">. Use that.");
  while (const pugi::xml_node config = root().child("config")) {
    remarks.warn(Concern::not_modelled, "platform",
                 "{}: <config> is ignored, because trainsim sets SimGrid's models itself.",
                 place_of(config).text());
    root().remove_child(config);
  }
  for (const pugi::xml_node child : root().children()) {
    check_element(child, 1);
    if (!is_point(child)) continue;
    if (!zone_.empty()) fail(child, "a platform has one outermost zone. Put this inside it, with a route.");
    zone_ = child;
  }
  if (!is_zone(zone_) && !is_named(zone_, "cluster"))
    fail(zone_.empty() ? root() : zone_,
         "the platform has no <zone> or <cluster>. Put the hosts inside one.");
  if (hosts_ == 0) fail(zone_, "the platform has no <host>. Add one for each GPU.");
  for (const pugi::xml_node zone : zones_) check_routes(zone);
}

Place XmlDocument::place_at(std::ptrdiff_t offset) const {
  return {source_, static_cast<int>(std::ranges::lower_bound(line_ends_, offset) - line_ends_.begin()) + 1};
}
Place XmlDocument::place_of(pugi::xml_node element) const { return place_at(element.offset_debug()); }

void XmlDocument::fail(pugi::xml_node element, const std::string& message) const {
  std::string tag = printable(element.name());
  for (const char* name : {"id", "src", "dst"}) {
    if (!element.attribute(name).empty())
      tag += fmt::format(" {}={}", name, in_quotes(attribute_of(element, name)));
  }
  throw InputError(place_of(element).at(), "<{}>: {}", tag, message);
}

Bandwidth XmlDocument::bandwidth(pugi::xml_node element, const char* attribute) const {
  const std::string_view text = attribute_of(element, attribute);
  try {
    // SimGrid takes a bare number as bytes a second.
    const Bandwidth rate = plain_number(text) ? Bandwidth(*plain_number(text)) : parse_bandwidth(text);
    if (rate >= Bandwidth(1) && rate <= Bandwidth(1e21)) return rate;
    throw BadValue("{} must be above zero. Write one such as 400Gbps.", in_quotes(text));
  } catch (const BadValue& error) {
    fail(element, "{}: {}", attribute, error.what());
  }
}

Seconds XmlDocument::latency(pugi::xml_node element, const char* attribute) const {
  const std::string_view text = attribute_of(element, attribute);
  if (text.empty()) return {};
  try {
    const Seconds time = plain_number(text) ? Seconds(*plain_number(text)) : parse_duration(text);
    if (time >= Seconds() && time <= hour) return time;
    throw BadValue("{} is out of range. Write one from 0 to 1h.", in_quotes(text));
  } catch (const BadValue& error) {
    fail(element, "{}: {}", attribute, error.what());
  }
}

Sharing XmlDocument::sharing(pugi::xml_node link) const {
  const std::string_view policy = attribute_of(link, "sharing_policy");
  if (policy.empty()) return Sharing::shared;
  if (policy == "SPLITDUPLEX" || policy == "FULLDUPLEX") return Sharing::split_duplex;
  try {
    return one_of<Sharing>(policy);
  } catch (const BadValue&) {
    fail(link, "sharing_policy {} is not supported. Use SPLITDUPLEX, SHARED or FATPIPE.", in_quotes(policy));
  }
}

void XmlDocument::declare(pugi::xml_node element) {
  const std::string_view id = attribute_of(element, "id");
  if (id.empty()) fail(element, "has no id. Give it one.");
  const pugi::xml_node first =
      is_point(element)
          ? points_.try_emplace(id, Point{element, static_cast<int>(points_.size())}).first->second.element
          : links_.try_emplace(id, element).first->second;
  if (first != element)
    fail(element, "duplicate id; it is also on line {}. Rename or remove one.", place_of(first).line);
}

void XmlDocument::check_cluster(pugi::xml_node cluster) {
  bandwidth(cluster, "bw");
  double hosts = 0;
  for (const std::string_view range : split(attribute_of(cluster, "radical"), ',')) {
    const auto ends = split(range, '-');
    const auto first = plain_number(trim(ends.front()));
    const auto last = plain_number(trim(ends.back()));
    if (ends.size() > 2 || !first || !last || *last < *first)
      fail(cluster, "radical must list rising ranges. Write one such as 0-63.");
    hosts += *last - *first + 1;
  }
  hosts_ += hosts;
  if (hosts_ > limits::stock_hosts)
    fail(cluster, "is past the limit of {} hosts in clusters. Use a blueprint.",
         show_whole(limits::stock_hosts));

  // SimGrid builds the whole shape first, whatever the radical says.
  const std::string_view topology = attribute_of(cluster, "topology");
  if (topology.empty() || topology == "FLAT") return;
  if (!is_among(topology, {"TORUS", "FAT_TREE", "DRAGONFLY"}))
    fail(cluster, "topology {} is not known. Use FLAT, TORUS, FAT_TREE or DRAGONFLY.", in_quotes(topology));
  const auto fields = split(attribute_of(cluster, "topo_parameters"), ';');
  double places = 1;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    const auto numbers = split(fields[field], ',');
    for (std::size_t index = 0; index < numbers.size(); ++index) {
      const double number = plain_number(trim(numbers[index])).value_or(0);
      if (number < 1 || number > limits::stock_hosts)
        fail(cluster,
             "topo_parameters must hold whole numbers above zero. Check them against SimGrid's manual.");
      if (topology == "TORUS" || (topology == "FAT_TREE" ? field == 1 : index == 0)) places *= number;
    }
  }
  // SimGrid reaches group g through router g of a group's first chassis.
  const auto first_of = [&](std::size_t field) {
    return plain_number(trim(split(fields[field], ',').front()));
  };
  if (topology == "DRAGONFLY" && fields.size() > 2 && first_of(0) > first_of(2))
    fail(cluster,
         "SimGrid's dragonfly needs at least as many routers in a chassis as there are groups. Change "
         "topo_parameters.");
  if (places != hosts)
    fail(cluster, "topo_parameters describe {} hosts, but radical lists {}. Make them agree.",
         show_whole(places), show_whole(hosts));
}

void XmlDocument::check_element(pugi::xml_node element, int depth) {
  if (element.type() != pugi::node_element)
    fail(element.parent(), "holds loose text. Remove it, or make it a comment.");
  if (depth > limits::nesting)
    fail(element, "nesting is past the limit of {} levels. Flatten the zones.", limits::nesting);
  const std::string_view name = element.name();
  if (std::ranges::find(known_elements(), name) == known_elements().end()) {
    const auto meant = closest(name, known_elements());
    fail(element, "this element is not supported. " +
                      (meant ? fmt::format("Did you mean <{}>?", *meant) : "Remove it."));
  }
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (std::string_view(attribute.name()).ends_with("_file"))
      fail(element, "{} is not supported. Describe faults under a scenario's failures.",
           printable(attribute.name()));
    if (element.attribute(attribute.name()) != attribute)
      fail(element, "{} is repeated. Keep one.", printable(attribute.name()));
  }
  // SimGrid does not use a cabinet's id.
  if ((is_point(element) && name != "cabinet") || name == "link" || name == "backbone") declare(element);
  if (name == "link" || name == "backbone") {
    bandwidth(element, "bandwidth");
    latency(element, "latency");
    sharing(element);
  }
  if (name == "host") ++hosts_;
  if (name == "cluster" || name == "cabinet") check_cluster(element);
  if (is_zone(element)) {
    const std::string_view routing = attribute_of(element, "routing");
    if (!is_among(lowercase(routing), {"full", "floyd", "dijkstra", "dijkstracache", "cluster"}))
      fail(element, "routing {} is not supported. Use Full, Floyd, Dijkstra, DijkstraCache or Cluster.",
           in_quotes(routing));
    zones_.push_back(element);
  }
  for (const pugi::xml_node child : element.children()) check_element(child, depth + 1);
}

void XmlDocument::check_route_links(pugi::xml_node route) const {
  if (route.child("link_ctn").empty()) fail(route, "has no <link_ctn>. Name the links that it crosses.");
  for (const pugi::xml_node hop : route.children("link_ctn")) {
    if (!links_.contains(attribute_of(hop, "id")))
      fail(hop, "no <link> has this id. Declare it, or correct the name.");
  }
}

void XmlDocument::check_routes(pugi::xml_node zone) const {
  if (lowercase(attribute_of(zone, "routing")) == "cluster") return;
  if (const pugi::xml_node cabinet = zone.child("cabinet"); !cabinet.empty())
    fail(cabinet, "works only in a zone whose routing is Cluster. Change the routing, or use a <cluster>.");
  boost::disjoint_sets_with_storage<> parts(points_.size());
  std::unordered_set<std::int64_t> joined;
  for (const pugi::xml_node route : zone.children()) {
    if (!is_route(route)) continue;
    const auto end = [&](const char* side) {
      const auto point = points_.find(attribute_of(route, side));
      if (point == points_.end() || point->second.element.parent() != zone)
        fail(route, "{} is not in this zone. Declare it, or correct the name.", side);
      return point->second.index;
    };
    const std::int64_t source = end("src");
    const std::int64_t destination = end("dst");
    check_route_links(route);
    const bool both_ways = lowercase(attribute_of(route, "symmetrical")) != "no" && source != destination;
    if (!joined.insert(source << 32 | destination).second ||
        (both_ways && !joined.insert(destination << 32 | source).second))
      fail(route, "duplicate route: these two are already joined, and a route goes both ways. Remove one.");
    parts.union_set(source, destination);
  }
  pugi::xml_node first;
  for (const pugi::xml_node point : zone.children()) {
    if (!is_point(point) || is_named(point, "router")) continue;
    if (first.empty()) first = point;
    const auto part_of = [&](pugi::xml_node element) {
      return parts.find_set(points_.at(attribute_of(element, "id")).index);
    };
    if (part_of(point) != part_of(first))
      fail(point, "is disconnected: no route joins it to {}. Add a <route> for whichever lacks one.",
           in_quotes(attribute_of(first, "id")));
  }
}

std::string XmlDocument::for_simgrid() {
  normalise_units(*this, root());
  root().remove_attributes();
  root().append_attribute("version") = "4.1";
  std::ostringstream text;
  text << "<?xml version='1.0'?>\n<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n";
  root().print(text);
  return text.str();
}

}  // namespace trainsim
