#include "models/training/step_graph.hpp"

#include <deque>
#include <queue>
#include <set>

#include "models/input_error.hpp"
#include "models/show.hpp"

namespace trainsim {
namespace {

using NodeKind = GraphNode::Kind;

[[noreturn]] void fail_for_cycle(const RankGraph& rank, const std::vector<int>& waiting) {
  // Going back from any node that still waits leads round a cycle.
  auto node = std::ranges::find_if(waiting, [](int count) { return count > 0; }) - waiting.begin();
  const auto before = [&](std::ptrdiff_t each) {
    return *std::ranges::find_if(rank.nodes[each].after, [&](int other) { return waiting[other] > 0; });
  };
  for (std::size_t step = 0; step < waiting.size(); ++step) node = before(node);
  throw InputError(
      "{}: waits for node {}, which in turn waits for it, in a cycle. Remove one of the dependencies.",
      rank.place_of(rank.nodes[node]), rank.nodes[before(node)].id);
}

void put_in_order(RankGraph& rank) {
  std::vector<GraphNode>& nodes = rank.nodes;
  std::vector<int> waiting(nodes.size());
  std::vector<boost::container::small_vector<int, 2>> followers(nodes.size());
  using Ready = std::pair<std::uint64_t, int>;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
  for (int index = 0; index < std::ssize(nodes); ++index) {
    waiting[index] = static_cast<int>(nodes[index].after.size());
    for (const int earlier : nodes[index].after) followers[earlier].push_back(index);
    if (waiting[index] == 0) ready.emplace(nodes[index].id, index);
  }
  std::vector<int> place(nodes.size());
  int placed = 0;
  for (; !ready.empty(); ++placed) {
    const int next = ready.top().second;
    ready.pop();
    place[next] = placed;
    for (const int follower : followers[next]) {
      if (--waiting[follower] == 0) ready.emplace(nodes[follower].id, follower);
    }
  }
  if (placed < std::ssize(nodes)) fail_for_cycle(rank, waiting);
  std::vector<GraphNode> ordered(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    for (int& earlier : nodes[index].after) earlier = place[earlier];
    ordered[place[index]] = std::move(nodes[index]);
  }
  nodes = std::move(ordered);
}

void pair_collectives(StepGraph& graph) {
  struct Turn {
    int rank;
    const GraphNode* node;
  };
  std::vector<std::vector<Turn>> turns(graph.groups.size());
  std::vector<std::map<int, int>> taken(graph.groups.size());
  for (int rank = 0; rank < std::ssize(graph.ranks); ++rank) {
    for (GraphNode& node : graph.ranks[rank].nodes) {
      if (node.kind != NodeKind::collective) continue;
      node.match = taken[node.others][rank]++;
      if (node.match == 0 && std::ranges::count(graph.groups[node.others], rank) == 0)
        throw InputError("{}: its process group does not have rank {}. Correct the group.",
                         graph.ranks[rank].place_of(node), rank);
      if (node.match == std::ssize(turns[node.others])) turns[node.others].push_back({rank, &node});
      const auto [first_rank, first] = turns[node.others][node.match];
      if (first->collective.op != node.collective.op ||
          (first->collective != node.collective && node.collective.op != Op::alltoall))
        throw InputError(
            "{}: this {} of {} is unmatched: in its turn, rank {} has node {}, {} of {}. Use traces of one "
            "step of one run.",
            graph.ranks[rank].place_of(node), name_of(node.collective.op), show(node.collective.size),
            first_rank, first->id, name_of(first->collective.op), show(first->collective.size));
    }
  }
  for (std::size_t group = 0; group < turns.size(); ++group) {
    for (const int member : graph.groups[group]) {
      if (taken[group][member] >= std::ssize(turns[group])) continue;
      const auto [rank, node] = turns[group][taken[group][member]];
      throw InputError(
          "{}: this {} is unmatched: rank {} of its group never joins it. Use traces of one step of one run.",
          graph.ranks[rank].place_of(*node), name_of(node->collective.op), member);
    }
  }
}

void pair_messages(StepGraph& graph) {
  // By sender, receiver and tag: the nodes of one end that the other has yet to meet.
  std::map<std::array<int, 3>, std::deque<std::pair<int, int>>> open;
  for (int rank = 0; rank < std::ssize(graph.ranks); ++rank) {
    for (int index = 0; index < std::ssize(graph.ranks[rank].nodes); ++index) {
      GraphNode& node = graph.ranks[rank].nodes[index];
      if (node.kind != NodeKind::send && node.kind != NodeKind::receive) continue;
      const auto line =
          open.try_emplace(node.kind == NodeKind::send ? std::array{rank, node.others, node.tag}
                                                       : std::array{node.others, rank, node.tag})
              .first;
      auto& waiting = line->second;
      GraphNode* partner =
          waiting.empty() ? nullptr : &graph.ranks[waiting.front().first].nodes[waiting.front().second];
      if (partner == nullptr || partner->kind == node.kind) {
        waiting.emplace_back(rank, index);
        continue;
      }
      std::tie(node.match, partner->match) = std::pair(waiting.front().second, index);
      waiting.pop_front();
      if (waiting.empty()) open.erase(line);
    }
  }
  if (open.empty()) return;
  const auto [rank, index] = open.begin()->second.front();
  const GraphNode& node = graph.ranks[rank].nodes[index];
  throw InputError(
      "{}: this {} is unmatched: rank {} has no {} with the tag {}. Use traces of one step of one run.",
      graph.ranks[rank].place_of(node), node.kind == NodeKind::send ? "send" : "receive", node.others,
      node.kind == NodeKind::send ? "receive" : "send", node.tag);
}

}  // namespace

void link_graph(StepGraph& graph) {
  std::set<int> tight;
  for (RankGraph& rank : graph.ranks) {
    put_in_order(rank);
    for (const GraphNode& node : rank.nodes) {
      const RankGroup* group = node.kind == NodeKind::collective && node.role <= Role::expert
                                   ? &graph.groups[node.others]
                                   : nullptr;
      if (group != nullptr && !group->empty() && group->front() == 0)
        tight.insert(group->size() > 1 ? group->back() + (*group)[1] : 1);
    }
  }
  graph.tight_groups.assign(tight.begin(), tight.end());
  pair_collectives(graph);
  pair_messages(graph);
}

}  // namespace trainsim
