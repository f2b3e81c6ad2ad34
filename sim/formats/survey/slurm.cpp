#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "models/input_error.hpp"
#include "models/limits.hpp"
#include "sim/formats/survey/survey.hpp"
#include "sim/formats/yaml/section.hpp"
#include "sim/text/hostlist.hpp"

namespace trainsim {
namespace {

/// One switch or block, in either of Slurm's spellings.
struct SlurmEntry {
  Location place;
  std::string name{};
  bool is_block = false;
  std::string nodes{};
  std::string children{};
};

std::vector<std::string> expand_at(const SlurmEntry& entry, const std::string& list, std::size_t& total) {
  try {
    std::vector<std::string> names = expand_hostlist(list);
    if ((total += names.size()) > limits::gpus)
      throw BadValue("the file is past the limit of {} names. Check its ranges.", show_whole(limits::gpus));
    return names;
  } catch (const BadValue& error) {
    throw InputError(entry.place, "{}", error.what());
  }
}

void join_roots(Survey& survey) {
  std::vector<bool> has_parent(survey.switches.size());
  for (const Survey::Bundle& bundle : survey.bundles) has_parent[bundle.lower] = true;
  // Several top switches that share their children are one fabric already.
  std::vector<bool> shares_child(survey.switches.size());
  std::map<int, int> first_parent;
  for (const Survey::Bundle& bundle : survey.bundles) {
    const int first = first_parent.try_emplace(bundle.lower, bundle.upper).first->second;
    if (first != bundle.upper) shares_child[bundle.upper] = true;
  }
  std::vector<int> roots;
  for (int index = 0; index < std::ssize(has_parent); ++index) {
    if (!has_parent[index] && !shares_child[index]) roots.push_back(index);
  }
  if (roots.size() < 2) return;
  for (const int root : roots) survey.bundles.push_back({root, static_cast<int>(survey.switches.size())});
  survey.switches.emplace_back("assumed-root");
  survey.notes.push_back(fmt::format(
      "The file has no root switch over its {} top ones; assumed one that joins them.", roots.size()));
}

Survey wiring_of(const std::vector<SlurmEntry>& entries, const std::string& file) {
  Survey survey{file};
  std::map<std::string, int> switch_named;
  for (const SlurmEntry& entry : entries) {
    if (entry.name.empty()) throw InputError(entry.place, "this switch or block has no name. Give it one.");
    if ((entry.nodes + entry.children).find_first_not_of(", ") == std::string::npos)
      survey.notes.push_back(
          fmt::format("{}: {} lists no nodes and no switches.", entry.place.text(), in_quotes(entry.name)));
    if (!switch_named.emplace(entry.name, static_cast<int>(survey.switches.size())).second)
      throw InputError(entry.place, "{} is defined twice. Rename or remove one.", in_quotes(entry.name));
    survey.switches.push_back(entry.name);
  }
  std::map<std::string, std::size_t> node_named;
  std::vector<std::string> repeated;
  std::map<std::string, int, decltype(&naturally_before)> on_upper_switches(naturally_before);
  std::size_t total = 0;
  for (int index = 0; index < std::ssize(entries); ++index) {
    const SlurmEntry& entry = entries[index];
    // `scontrol show topology` lists all the nodes below a switch again.
    const bool is_leaf = entry.children.find_first_not_of(", ") == std::string::npos;
    for (const std::string& name : expand_at(entry, entry.nodes, total)) {
      if (!is_leaf) {
        on_upper_switches.emplace(name, index);
        continue;
      }
      const auto [node, is_new] = node_named.try_emplace(name, survey.nodes.size());
      if (is_new) survey.nodes.push_back({name, {}, entry.is_block ? index : absent});
      auto& ports = survey.nodes[node->second].ports;
      if (!ports.empty() && ports.back().leaf == index) continue;
      ports.push_back({index});
      if (ports.size() == 2) repeated.push_back(name);
    }
    std::vector<std::string> children = expand_at(entry, entry.children, total);
    std::ranges::sort(children);
    children.erase(std::unique(children.begin(), children.end()), children.end());
    for (const std::string& name : children) {
      if (!switch_named.contains(name))
        throw InputError(entry.place, "the switch {} is not defined. Add a line for it, or correct the name.",
                         in_quotes(name));
      survey.bundles.push_back({switch_named[name], index});
    }
  }
  std::vector<std::string> off_leaves;
  for (const auto& [name, index] : on_upper_switches) {
    if (node_named.contains(name)) continue;
    survey.nodes.push_back({name, {{index}}});
    off_leaves.push_back(name);
  }
  if (!off_leaves.empty())
    survey.notes.push_back(
        fmt::format("On a switch that also has switches below it, which therefore counts as a leaf: {}. "
                    "Remove any that has no GPUs.",
                    list_some(off_leaves)));
  if (!repeated.empty())
    survey.notes.push_back(
        fmt::format("Listed under more than one switch, so assumed to split their NICs among them: {}.",
                    list_some(repeated)));
  join_roots(survey);
  return survey;
}

/// Beside a tree, blocks say only which nodes share a rack.
Survey survey_of(std::vector<SlurmEntry> entries, const std::string& file) {
  const std::span blocks(std::stable_partition(entries.begin(), entries.end(),
                                               [](const SlurmEntry& entry) { return !entry.is_block; }),
                         entries.end());
  if (blocks.empty() || blocks.size() == entries.size()) return wiring_of(entries, file);
  Survey survey = wiring_of({entries.begin(), entries.end() - std::ssize(blocks)}, file);
  std::map<std::string, int> block_of;
  for (const Survey::Node& node : wiring_of({blocks.begin(), blocks.end()}, file).nodes)
    block_of[node.name] = node.block;
  for (Survey::Node& node : survey.nodes) node.block = block_of.try_emplace(node.name, absent).first->second;
  return survey;
}

/// Splits at blanks, apart from those around an equals sign, after a comma, or inside brackets or quotes.
std::vector<std::string> fields_of(std::string_view line) {
  std::vector<std::string> fields;
  for (const std::string_view word : words_of(line)) {
    if (fields.empty() || (contains(word, "=") && !word.starts_with('='))) {
      fields.emplace_back(word);
    } else if (word.starts_with('=') && contains(fields.back(), " ")) {
      const std::size_t gap = fields.back().rfind(' ');
      std::string next = fields.back().substr(gap + 1) + std::string(word);
      fields.back().resize(gap);
      fields.push_back(std::move(next));
    } else {
      fields.back() += (word.starts_with('=') || fields.back().ends_with('=') ? "" : " ") + std::string(word);
    }
  }
  for (std::string& field : fields) std::erase(field, '"');
  return fields;
}

std::optional<SlurmEntry> read_conf_line(std::string_view line, const Location& place) {
  static const std::vector<std::string> keys{"SwitchName", "BlockName", "Nodes", "Switches", "LinkSpeed",
                                             "BlockSizes",
                                             // `scontrol show topology` adds these.
                                             "Level", "BlockIndex", "BlockSize"};
  SlurmEntry entry{place};
  bool is_entry = false;
  for (const std::string& field : fields_of(line)) {
    const std::size_t equals = field.find('=');
    const std::string key = lowercase(field.substr(0, equals));
    if (key == "aggregatedblock") return std::nullopt;
    if (key.starts_with("include"))
      throw InputError(place, "Include is not supported. Paste the included file in.");
    if (equals == std::string::npos || std::ranges::count(keys, key, lowercase) == 0)
      throw InputError(place, "{} is not a topology.conf key with a value. {}", in_quotes(field),
                       suggest(key, keys));
    const std::string value = field.substr(equals + 1);
    if (key.ends_with("name")) entry.name = value;
    if (key == "nodes") entry.nodes += value + ",";
    if (key == "switches") entry.children += value + ",";
    entry.is_block = entry.is_block || key == "blockname";
    is_entry = is_entry || key != "blocksizes";
  }
  return is_entry ? std::optional(entry) : std::nullopt;
}

std::string joined_text(const Tree* value) {
  if (value == nullptr) return "";
  std::string text = value->text;
  for (const Tree& child : value->children) text += child.text + ",";
  return text;
}

const Tree* listed_in(const Tree& topology) {
  const Tree* tree = topology.find("tree");
  const Tree* block = topology.find("block");
  return tree != nullptr ? tree->find("switches") : block != nullptr ? block->find("blocks") : nullptr;
}

std::vector<SlurmEntry> entries_in(const Tree& topology) {
  static const std::vector<std::string> keys{"switch", "block", "nodes", "children"};
  std::vector<SlurmEntry> entries;
  const bool is_block = topology.find("tree") == nullptr;
  for (const Tree& item : listed_in(topology)->children) {
    for (const Tree& child : item.children) {
      if (std::ranges::count(keys, canonical(child.key)) == 0 && closest(child.key, keys))
        throw InputError(child.place.at(printable(child.key)), "unknown key. {}", suggest(child.key, keys));
    }
    entries.push_back({item.place.at(), joined_text(item.find(is_block ? "block" : "switch")), is_block,
                       joined_text(item.find("nodes")), joined_text(item.find("children"))});
  }
  return entries;
}

}  // namespace

Survey read_slurm_conf(std::string_view text, const std::string& file) {
  std::vector<SlurmEntry> entries;
  std::string pending;
  int number = 0;
  // The empty line ends a last one that is continued.
  const std::string ended = std::string(text) + "\n";
  for (const std::string_view raw : split(ended, '\n')) {
    pending += trim(raw.substr(0, raw.find('#')));
    ++number;
    if (pending.ends_with('\\')) {
      pending.pop_back();
    } else if (auto entry = read_conf_line(std::exchange(pending, ""), {file, number})) {
      entries.push_back(*std::move(entry));
    }
  }
  Survey survey = survey_of(entries, file);
  if (contains(lowercase(text), "linkspeed"))
    survey.notes.emplace_back("LinkSpeed has no unit in Slurm, so it is not used.");
  return survey;
}

Survey read_slurm_yaml(std::string_view text, const std::string& file) {
  const Tree root = parse_yaml(text, std::make_shared<const Source>(Source{file}));
  const std::span<const Tree> listed = root.is_map() ? std::span(&root, 1) : std::span(root.children);
  // As in Slurm, the first default counts.
  const auto first_of = [&](const std::function<bool(const Tree&)>& is_wanted) {
    const auto rank = [&](const Tree& topology) {
      return listed_in(topology) == nullptr || !is_wanted(topology)                            ? 2
             : is_listed(lowercase(joined_text(topology.find("cluster_default"))), "true yes") ? 0
                                                                                               : 1;
    };
    const auto found = std::ranges::min_element(listed, {}, rank);
    return found != listed.end() && rank(*found) < 2 ? &*found : nullptr;
  };
  const Tree* chosen = first_of([](const Tree&) { return true; });
  if (chosen == nullptr)
    throw InputError(
        file +
        ": has no tree or block topology, and no other kind is supported. Add one, or write a blueprint.");
  std::vector<SlurmEntry> entries = entries_in(*chosen);
  const Tree* racks = first_of(
      [&](const Tree& each) { return chosen->find("tree") != nullptr && each.find("tree") == nullptr; });
  if (racks != nullptr) std::ranges::move(entries_in(*racks), std::back_inserter(entries));
  Survey survey = survey_of(entries, file);
  if (listed.size() > 1)
    survey.notes.push_back(fmt::format(
        "The file has {} topologies; took {}{}.", listed.size(),
        in_quotes(joined_text(chosen->find("topology"))),
        racks != nullptr ? ", with the blocks of " + in_quotes(joined_text(racks->find("topology"))) : ""));
  return survey;
}

}  // namespace trainsim
