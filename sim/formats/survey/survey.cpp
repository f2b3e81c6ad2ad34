#include "sim/formats/survey/survey.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <map>
#include <set>
#include <utility>

#include "models/input_error.hpp"
#include "models/limits.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

/// Switches from the leaves up; shorter than the list if the tree has a cycle.
std::vector<int> bottom_up(const Survey& survey, const std::vector<std::vector<Survey::Bundle*>>& uplinks) {
  std::vector<int> children(survey.switches.size());
  for (const Survey::Bundle& bundle : survey.bundles) ++children[bundle.upper];
  std::vector<int> order;
  for (int index = 0; index < std::ssize(children); ++index) {
    if (children[index] == 0) order.push_back(index);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const Survey::Bundle* bundle : uplinks[order[next]]) {
      if (--children[bundle->upper] == 0) order.push_back(bundle->upper);
    }
  }
  return order;
}

/// Going down from any switch that `order` lacks leads round one.
std::vector<std::string> cycle_in(const Survey& survey, const std::vector<int>& order) {
  const std::set<int> placed(order.begin(), order.end());
  std::map<int, int> below;
  for (const Survey::Bundle& bundle : survey.bundles) {
    if (!placed.contains(bundle.lower)) below[bundle.upper] = bundle.lower;
  }
  int start = below.begin()->first;
  for (std::size_t step = 0; step < below.size(); ++step) start = below[start];
  std::vector<std::string> names{survey.switches[start]};
  for (int next = below[start]; next != start; next = below[next]) names.push_back(survey.switches[next]);
  return names;
}

/// Gives a Slurm tree the NICs and the uplinks that it does not list.
void assume_cables(Survey& survey, const NodeDesign& design, double oversubscription) {
  std::vector<double> ports(survey.switches.size());
  for (Survey::Node& node : survey.nodes) {
    const std::vector<Survey::Port> leaves = std::exchange(node.ports, {});
    for (int nic = 0; nic < design.nics; ++nic) {
      node.ports.push_back({leaves[nic * leaves.size() / design.nics].leaf, design.nic_bandwidth});
      ports[node.ports.back().leaf] += 1 / oversubscription;
    }
  }
  std::vector<std::vector<Survey::Bundle*>> uplinks(ports.size());
  for (Survey::Bundle& bundle : survey.bundles) uplinks[bundle.lower].push_back(&bundle);
  const std::vector<int> order = bottom_up(survey, uplinks);
  if (order.size() < ports.size())
    throw InputError(
        "{}: these switches form a cycle: {}. Switches lists only those below; remove each link's other end.",
        survey.file, list_some(cycle_in(survey, order)));
  for (const int index : order) {
    for (Survey::Bundle* bundle : uplinks[index]) {
      const double share = ports[index] / static_cast<double>(uplinks[index].size());
      bundle->cables = static_cast<int>(std::ceil(share - 1e-9));
      bundle->bandwidth = design.nic_bandwidth * share;
      ports[bundle->upper] += share;
    }
  }
  std::erase_if(survey.bundles, [](const Survey::Bundle& bundle) { return bundle.cables == 0; });
  survey.notes.push_back(
      fmt::format("The file gives no NICs or cables; assumed {} x {:g} Gb/s a node, all on its listed "
                  "switch, and {} uplinks. "
                  "Change with --set nic.per_node=, nic.bandwidth= and fabric.oversubscription=.",
                  design.nics, 8 * (design.nic_bandwidth / gigabyte_per_second),
                  oversubscription == 1 ? "non-blocking" : fmt::format("{}:1", oversubscription)));
}

/// Keeps the largest part of a fabric that is in pieces.
void drop_unreachable(Survey& survey) {
  boost::disjoint_sets_with_storage<> parts(survey.switches.size());
  for (const Survey::Bundle& bundle : survey.bundles) parts.union_set(bundle.lower, bundle.upper);
  std::map<std::size_t, int> ports_in;
  for (const Survey::Node& node : survey.nodes) {
    for (const Survey::Port& port : node.ports) ++ports_in[parts.find_set(port.leaf)];
  }
  if (ports_in.size() == 1) return;
  const std::size_t largest =
      std::ranges::max_element(ports_in, {}, [](const auto& entry) { return entry.second; })->first;
  std::size_t dropped = 0;
  for (Survey::Node& node : survey.nodes)
    dropped += std::erase_if(node.ports, [&](const Survey::Port& port) {
      return parts.find_set<std::size_t>(port.leaf) != largest;
    });
  const std::size_t lost =
      std::erase_if(survey.nodes, [](const Survey::Node& node) { return node.ports.empty(); });
  survey.notes.push_back(
      fmt::format("The fabric is in {} pieces; left out {} NICs and {} nodes that are not in the largest.",
                  ports_in.size(), dropped, lost));
}

/// NICs beyond one for each GPU are usually for storage, and so is a leaf that has no others.
void keep_fastest_nics(Survey& survey, int most) {
  std::set<int> emptied;
  std::set<std::string> names;
  for (Survey::Node& node : survey.nodes) {
    while (std::ssize(node.ports) > most) {
      const auto slowest =
          std::ranges::min_element(node.ports.rbegin(), node.ports.rend(), {}, &Survey::Port::bandwidth);
      emptied.insert(slowest->leaf);
      names.insert(slowest->device);
      node.ports.erase(std::next(slowest).base());
    }
  }
  if (names.empty()) return;
  for (const Survey::Node& node : survey.nodes) {
    for (const Survey::Port& port : node.ports) emptied.erase(port.leaf);
  }
  std::erase_if(survey.bundles, [&](const Survey::Bundle& bundle) {
    return emptied.contains(bundle.lower) || emptied.contains(bundle.upper);
  });
  survey.notes.push_back(
      fmt::format("Some nodes have more NICs than GPUs; kept the {} fastest, and left out {}.", most,
                  list_some({names.begin(), names.end()})));
}

std::vector<int> distinct_leaves(const Survey::Node& node) {
  std::vector<int> leaves;
  for (const Survey::Port& port : node.ports) {
    if (std::ranges::count(leaves, port.leaf) == 0) leaves.push_back(port.leaf);
  }
  return leaves;
}

struct LeafPlace {
  int rail = 0;
  int unit = 0;  ///< Known by its first leaf.
};

/// A leaf's place is among the leaves of the best-connected node on it, so a cable that is down moves no
/// node. Where a unit lacks a whole leaf, NIC names cannot show which, so its later rails shift; that costs a
/// hop over NVLink at worst.
std::vector<LeafPlace> place_of_each_leaf(const Survey& survey) {
  std::vector<LeafPlace> places(survey.switches.size());
  std::vector<std::size_t> best(survey.switches.size());
  for (const Survey::Node& node : survey.nodes) {
    const std::vector<int> leaves = distinct_leaves(node);
    for (int rail = 0; rail < std::ssize(leaves); ++rail) {
      if (leaves.size() > best[leaves[rail]]) places[leaves[rail]] = {rail, leaves.front()};
      best[leaves[rail]] = std::max(best[leaves[rail]], leaves.size());
    }
  }
  return places;
}

void note_domains(Survey& survey, const NodeDesign& design) {
  const bool has_blocks =
      std::ranges::any_of(survey.nodes, [](const Survey::Node& node) { return node.block != absent; });
  const bool spans_nodes = design.nvlink_domain > design.gpus;
  const std::string domains =
      !spans_nodes ? "NVLink inside each node"
      : has_blocks ? fmt::format("an NVLink domain for each block, or for every {} nodes of a larger one",
                                 design.nvlink_domain / design.gpus)
                   : fmt::format("an NVLink domain for every {} nodes of a switch",
                                 design.nvlink_domain / design.gpus);
  survey.notes.push_back(
      fmt::format("The file gives no GPU counts; assumed {} a node, and {}. Change with --set gpus_per_node= "
                  "and nvlink_domain=.",
                  design.gpus, domains));
  if (has_blocks && !spans_nodes)
    survey.notes.emplace_back("If the blocks are NVL72 racks, pass --gpu gb200.");
}

}  // namespace

std::string list_some(const std::vector<std::string>& names) {
  const std::span<const std::string> shown(names.data(), std::min<std::size_t>(names.size(), 4));
  return printable(fmt::format(
      "{}{}", fmt::join(shown, ", "),
      shown.size() < names.size() ? fmt::format(" and {} more", names.size() - shown.size()) : ""));
}

Survey read_survey(std::string_view text, const std::string& file) {
  const std::string lower = lowercase(text);
  if (std::string kind; RE2::PartialMatch(lower, R"((?m)^[^#\n]*\b(ring|torus)name\s*=)", &kind))
    throw InputError(
        "{}: {} topologies are not supported. Give a tree or a block topology, or write a blueprint.", file,
        kind);
  if (RE2::PartialMatch(lower, R"((?m)^[^#\n]*\b(switch|block)name\s*=)")) return read_slurm_conf(text, file);
  if (RE2::PartialMatch(lower, R"((?m)^\s*(ca|sw)\s+\d+\s+\d+\s+0x)"))
    throw InputError(file + ": is the list of ports from `ibnetdiscover -p`. Run it again without -p.");
  if (RE2::PartialMatch(lower, R"((?m)^\s*(?:(?:switch|h?ca)\s+\d+|\[\d+\]\S*)\s*"[sh]-)"))
    return read_ibnetdiscover(text, file);
  if (contains(lower, "topology") && contains(lower, ":") && text.size() <= limits::yaml_bytes)
    return read_slurm_yaml(text, file);
  throw InputError(file +
                   ": is not a Slurm topology.conf or topology.yaml, nor the output of ibnetdiscover. Give "
                   "one of those, or a job's settings.");
}

Fabric build_from_survey(Survey survey, const NodeDesign& design, double oversubscription,
                         std::vector<std::string>& notes) {
  if (survey.nodes.empty()) throw InputError(survey.file + ": lists no nodes. Give a file that does.");
  if (static_cast<double>(survey.nodes.size()) * design.gpus > limits::gpus_in_xml)
    throw InputError("{}: is past the limit of {} GPUs for an XML platform. Use a blueprint.", survey.file,
                     show_whole(limits::gpus_in_xml));
  if (!survey.has_cables) assume_cables(survey, design, oversubscription);
  drop_unreachable(survey);
  keep_fastest_nics(survey, design.gpus);
  note_domains(survey, design);

  Fabric fabric;
  std::set<std::string> names;
  for (const std::string& name : survey.switches) {
    std::string unique = "switch-" + printable(name);
    if (!names.insert(unique).second) unique += fmt::format("#{}", fabric.switches.size());
    fabric.add_switch(unique, 0);
  }
  const std::vector<LeafPlace> leaves = place_of_each_leaf(survey);
  if (design.nvlink_domain > design.gpus)
    std::ranges::stable_sort(survey.nodes, {},
                             [](const Survey::Node& node) { return static_cast<unsigned>(node.block); });
  std::pair<int, int> place{absent, absent};
  int domain_room = 0;
  for (Survey::Node& node : survey.nodes) {
    NodeDesign here = design;
    here.nics = static_cast<int>(node.ports.size());
    const std::pair own{node.block, node.block != absent ? absent : leaves[node.ports.front().leaf].unit};
    const bool moved = std::exchange(place, own) != own;
    const bool starts_domain = moved || domain_room <= 0;
    domain_room = (starts_domain ? design.nvlink_domain : domain_room) - design.gpus;
    here.nic_bandwidth = std::ranges::max(node.ports, {}, &Survey::Port::bandwidth).bandwidth;
    add_node(fabric, here, printable(node.name),
             fabric.gpus.empty() ? 0 : fabric.gpus.back().domain + (starts_domain ? 1 : 0));
    std::ranges::stable_sort(node.ports, {},
                             [&](const Survey::Port& port) { return leaves[port.leaf].rail; });
    for (int index = 0; index < here.nics; ++index) {
      Nic& nic = fabric.nics[fabric.nics.size() - here.nics + index];
      nic.leaf = node.ports[index].leaf;
      nic.rail = leaves[nic.leaf].rail;
      fabric.links[nic.link].bandwidth = node.ports[index].bandwidth;
    }
  }
  for (const Survey::Bundle& bundle : survey.bundles)
    fabric.add_trunk(bundle.lower, bundle.upper, bundle.bandwidth, bundle.cables);
  fabric.derive_levels();

  survey.notes.emplace_back(
      "Storage, power and prices are defaults. Change them with --set, or in a scenario.");
  notes.insert(notes.end(), survey.notes.begin(), survey.notes.end());
  return fabric;
}

}  // namespace trainsim
