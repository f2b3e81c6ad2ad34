#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "models/input_error.hpp"
#include "sim/formats/survey/survey.hpp"
#include "sim/text/hostlist.hpp"
#include "sim/text/quantities.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

/// Data rate of one lane, in Gb/s.
constexpr std::array<std::pair<std::string_view, double>, 9> lane_rates{{{"sdr", 2},
                                                                         {"ddr", 4},
                                                                         {"qdr", 8},
                                                                         {"fdr10", 10},
                                                                         {"fdr", 13.64},
                                                                         {"edr", 25},
                                                                         {"hdr", 50},
                                                                         {"ndr", 100},
                                                                         {"xdr", 200}}};

/// The line's n-th quoted string.
std::string_view quote_in(std::string_view line, std::size_t index) {
  const auto parts = split(line, '"');
  return 2 * index + 2 < parts.size() ? parts[2 * index + 1] : std::string_view();
}

/// As in 4xNDR.
std::optional<Bandwidth> speed_in(std::string_view line) {
  const std::string tail = lowercase(line.substr(line.rfind('"') + 1));
  for (const std::string_view word : words_of(tail)) {
    const auto parts = split(word, 'x');
    const auto lanes = plain_number(parts.front());
    if (!lanes || *lanes < 1 || *lanes > 12 || parts.size() < 2) continue;
    for (const auto& [name, rate] : lane_rates) {
      if (word.substr(parts.front().size() + 1) == name) return gigabyte_per_second * (*lanes * rate / 8);
    }
  }
  return std::nullopt;
}

std::optional<Bandwidth> usual_speed_in(std::string_view text) {
  std::map<Bandwidth, int> cables;
  while (!text.empty()) {
    if (const auto speed = speed_in(take_line(text))) ++cables[*speed];
  }
  if (cables.empty()) return std::nullopt;
  return std::ranges::max_element(cables, {}, [](const auto& entry) { return entry.second; })->first;
}

/// Reads each cable from its switch's side, where both of its ends are named.
class Dump {
 public:
  Dump(std::string_view text, const std::string& file)
      : survey_{file, true}, usual_speed_(contains(text, "??") ? usual_speed_in(text) : std::nullopt) {
    int current = absent;
    int number = 0;
    for (const std::string_view raw : split(text, '\n')) {
      const std::string_view line = trim(raw);
      const std::string kind = lowercase(line.substr(0, line.find_first_of(" \t")));
      ++number;
      if (kind == "switch" || kind == "ca" || kind == "hca" || kind == "rt")
        current = kind == "switch" ? switch_of(quote_in(line, 0), quote_in(line, 1)) : absent;
      if (kind == "switch") described_.insert(current);
      if (line.starts_with('[') && current != absent) add_cable(current, line, number);
    }
  }

  Survey finish() {
    note(survey_.switches.size() - described_.size(),
         "switches are cabled to but have no section of their own; the dump may be cut short.");
    note(aggregation_nodes_,
         "aggregation nodes are the switches' SHARP engines, not hosts. Turn them on with --set "
         "fabric.in_network_reduction=true.");
    for (const auto& [ends, bundle] : bundles_) {
      // Each cable is listed from both ends, unless one of them is missing from the dump.
      const auto reverse = bundles_.find({ends.second, ends.first});
      if (reverse == bundles_.end() ||
          std::pair(bundle.cables, ends) > std::pair(reverse->second.cables, reverse->first))
        survey_.bundles.push_back(bundle);
    }
    if (!of_unknown_speed_.empty())
      survey_.doubts.push_back(
          fmt::format("a cable's speed is ???, so it is taken to be the usual one; check {}.",
                      list_some(of_unknown_speed_)));
    collect_nodes();
    note_uneven_leaves();
    note_slow_cables(host_cables_);
    note_slow_cables(trunk_cables_);
    return std::move(survey_);
  }

 private:
  using CablesBySpeed = std::map<Bandwidth, std::vector<std::string>>;

  void note_slow_cables(const CablesBySpeed& cables) {
    const auto usual =
        std::ranges::max_element(cables, {}, [](const auto& entry) { return entry.second.size(); });
    for (auto slower = cables.begin(); slower != usual; ++slower) {
      survey_.notes.push_back(fmt::format("{} at {:g} Gb/s, where most run at {:g}: {}.",
                                          counted(static_cast<double>(slower->second.size()), "slow cable"),
                                          8 * (slower->first / gigabyte_per_second),
                                          8 * (usual->first / gigabyte_per_second),
                                          list_some(slower->second)));
    }
  }

  void note(std::size_t count, const std::string& what) {
    if (count > 0) survey_.notes.push_back(fmt::format("{} {}", count, what));
  }

  int switch_of(std::string_view id, std::string_view description) {
    const auto [entry, is_new] =
        switch_with_id_.try_emplace(lowercase(id), static_cast<int>(survey_.switches.size()));
    // "MF0;leaf-01:MQM9700/U1" names leaf-01.
    description = description.substr(description.find(';') + 1);
    if (is_new)
      survey_.switches.emplace_back(description.empty() ? id : description.substr(0, description.find(':')));
    return entry->second;
  }

  void add_cable(int from, std::string_view line, int number) {
    const std::string peer = lowercase(quote_in(line, 0));
    const std::string_view description = quote_in(line, 1);
    auto speed = peer.empty() ? std::nullopt : speed_in(line);
    if (!speed && !peer.empty() && contains(line.substr(line.rfind('"')), "??")) {
      speed = usual_speed_;
      of_unknown_speed_.push_back(
          fmt::format("{} to {} (line {})", survey_.switches[from], description, number));
    }
    if (contains(lowercase(description), "aggregation node")) {
      ++aggregation_nodes_;
    } else if (!speed) {
      throw InputError(Location{survey_.file, number},
                       "this cable has no peer or no speed such as 4xNDR. Use the whole, unedited output of "
                       "ibnetdiscover.");
    } else if (peer.starts_with("s-")) {
      const int to = switch_of(peer, description);
      if (to == from) return;
      Survey::Bundle& bundle = bundles_.try_emplace({from, to}, Survey::Bundle{from, to}).first->second;
      ++bundle.cables;
      bundle.bandwidth += *speed;
      if (from < to) trunk_cables_[*speed].push_back(survey_.switches[from] + " to " + survey_.switches[to]);
    } else if (peer.starts_with("h-")) {
      // An adapter keeps its maker's description until a host names it.
      const auto words = words_of(description);
      const std::string lower = lowercase(description);
      const bool is_named = !words.empty() && !contains(lower, "mellanox") && !contains(lower, "connectx") &&
                            !lower.starts_with("localhost");
      (is_named ? named_[std::string(words.front())] : unnamed_[peer])
          .push_back({from, *speed, words.size() > 1 ? std::string(words[1]) : peer});
      if (is_named) host_cables_[*speed].emplace_back(description);
    }
  }

  void collect_nodes() {
    std::size_t named = 0;
    for (const auto& [host, adapters] : named_) named += adapters.size();
    if (named > 0 && unnamed_.size() > named)
      throw InputError(
          "{}: {} carry no host name and only {} do, so the nodes are not known. Start rdma-ndd on the "
          "hosts, which names them, and run ibnetdiscover again.",
          survey_.file, counted(std::ssize(unnamed_), "adapter"), named);
    survey_.has_only_adapters = named == 0 && !unnamed_.empty();
    if (survey_.has_only_adapters) named_.swap(unnamed_);
    note(unnamed_.size(), "adapters carry no host name, so they cannot be grouped into nodes; left out.");
    std::map<std::size_t, std::size_t> adapters_by_count;
    for (const auto& [host, adapters] : named_) adapters_by_count[adapters.size()] += adapters.size();
    if (adapters_by_count.empty()) return;
    const std::size_t usual = std::ranges::max_element(adapters_by_count, {}, [](const auto& entry) {
                                return entry.second;
                              })->first;
    std::set<std::string> usual_names;
    for (const auto& [host, adapters] : named_) {
      if (adapters.size() >= usual) usual_names.insert(without_digits(host));
    }
    std::vector<std::string> others;
    std::vector<std::string> short_of_cables;
    for (auto& [host, adapters] : named_) {
      if (2 * adapters.size() <= usual && !usual_names.contains(without_digits(host))) {
        others.push_back(host);
        continue;
      }
      if (adapters.size() < usual) short_of_cables.push_back(host);
      std::ranges::stable_sort(adapters, naturally_before, &Survey::Port::device);
      survey_.nodes.push_back({host, adapters});
    }
    std::ranges::sort(survey_.nodes, naturally_before, &Survey::Node::name);
    note(others.size(), fmt::format("hosts are named unlike the rest and have at most half of the usual {} "
                                    "NICs; assumed to have no GPUs, and left out: {}.",
                                    usual, list_some(others)));
    note(short_of_cables.size(),
         fmt::format("nodes have missing cables, with fewer than {} NICs; their GPUs share the rest: {}.",
                     usual, list_some(short_of_cables)));
  }

  void note_uneven_leaves() {
    std::map<int, int> uplinks;
    for (const Survey::Node& node : survey_.nodes) {
      for (const Survey::Port& port : node.ports) uplinks[port.leaf] = 0;
    }
    for (const Survey::Bundle& bundle : survey_.bundles) {
      for (const int end : {bundle.lower, bundle.upper}) {
        if (uplinks.contains(end)) uplinks[end] += bundle.cables;
      }
    }
    if (uplinks.empty()) return;
    const auto [fewest, most] =
        std::ranges::minmax_element(uplinks, {}, [](const auto& entry) { return entry.second; });
    if (fewest->second != most->second)
      survey_.notes.push_back(fmt::format("The leaves are uneven, with {} to {} uplinks; kept as they are.",
                                          fewest->second, most->second));
  }

  Survey survey_;
  std::optional<Bandwidth> usual_speed_;
  std::vector<std::string> of_unknown_speed_;
  std::map<std::string, int> switch_with_id_;
  std::set<int> described_;
  std::map<std::pair<int, int>, Survey::Bundle> bundles_;
  std::map<std::string, std::vector<Survey::Port>> named_;
  std::map<std::string, std::vector<Survey::Port>> unnamed_;
  CablesBySpeed host_cables_;
  CablesBySpeed trunk_cables_;
  std::size_t aggregation_nodes_ = 0;
};

}  // namespace

Survey read_ibnetdiscover(std::string_view text, const std::string& file) {
  return Dump(text, file).finish();
}

}  // namespace trainsim
