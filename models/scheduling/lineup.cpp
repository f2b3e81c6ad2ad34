#include "models/scheduling/cycle.hpp"

namespace trainsim::scheduling {
namespace {

/// Slurm's PriorityMaxAge.
constexpr Seconds oldest_that_counts = 7 * day;

/// Lower goes first.
auto standing(const Cycle& cycle, const Uses& uses, int queue, double next) {
  // KAI's stand-in for dividing by a due of nothing.
  constexpr double penalty = 1000;
  const Queue& given = cycle.board.queues[queue];
  const double held = uses[queue].held;
  const double due = cycle.due(queue);
  const auto over_due = [&](double gpus) {
    return std::round((due > 0 ? gpus / due : gpus * penalty) / crumb);
  };
  return std::tuple(held > cycle.fair_share(queue) + crumb, held + std::max(next, 0.0) > given.quota + crumb,
                    -given.priority, due == 0 && held + std::max(next, 0.0) > crumb, over_due(held + next),
                    over_due(held), due, queue);
}

/// Returns the leaf, whose job becomes the parent's next.
int pick_below(const Cycle& cycle, const Uses& uses, int parent, std::vector<std::optional<double>>& next) {
  if (parent != absent && next[parent]) return parent;
  int picked = absent;
  int leaf = absent;
  decltype(standing(cycle, uses, 0, 0)) best;
  for (const int queue : cycle.board.children.of(parent)) {
    const int below = pick_below(cycle, uses, queue, next);
    if (below == absent) continue;
    const auto own = standing(cycle, uses, queue, *next[queue]);
    if (picked == absent || (own < best) == (*next[queue] > 0))
      std::tie(picked, leaf, best) = std::tuple(queue, below, own);
  }
  if (parent != absent && picked != absent) next[parent] = next[picked];
  return leaf;
}

}  // namespace

int pick_queue(const Cycle& cycle, const Uses& uses, std::vector<std::optional<double>> next) {
  return pick_below(cycle, uses, absent, next);
}

Lineup::Lineup(const Cycle& cycle) : cycle_(cycle) {
  if (cycle.policy.weights.fair_share > 0)
    fair_tree_ = fair_tree_factors(cycle.board.queues, cycle.board.children, cycle.board.uses);
  heads_.reserve(cycle.board.lines.size());
  for (const auto& [line, jobs] : cycle.board.lines) add({line, jobs.begin(), jobs.end()});
}

void Lineup::add(Head head) {
  while (head.job != head.end && cycle_.decisions.started.contains(head.job->job)) ++head.job;
  if (head.job == head.end) return;
  const Policy& policy = cycle_.policy;
  const JobKind& kind = cycle_.kind(head.job->kind);
  auto& [tier, priority, factors, rank, number] = head.place;
  std::tie(rank, number) = std::pair(head.job->rank, head.job->turn);
  priority = -head.job->priority;
  if (policy.order == Order::priority) {
    const FloorMap& map = cycle_.floor.map();
    tier = -cycle_.board.queues[kind.queue].priority;
    factors = -policy.weights.age * std::min(1.0, (cycle_.board.now - head.job->since) / oldest_that_counts) -
              policy.weights.size * kind.ask.gpus() / (map.nodes() * map.gpus_per_node) -
              (fair_tree_.empty() ? 0 : policy.weights.fair_share * fair_tree_[kind.queue]);
  }
  heads_.push_back(head);
  std::push_heap(heads_.begin(), heads_.end());
}

std::size_t Lineup::by_fair_share() const {
  std::vector<const Head*> first(cycle_.board.queues.size());
  std::vector<std::optional<double>> next(first.size());
  for (const Head& head : heads_) {
    const JobKind& kind = cycle_.kind(head.job->kind);
    if (first[kind.queue] != nullptr && head < *first[kind.queue]) continue;
    first[kind.queue] = &head;
    next[kind.queue] = kind.ask.gpus();
  }
  return first[pick_queue(cycle_, cycle_.uses, std::move(next))] - heads_.data();
}

std::optional<Pending> Lineup::next() {
  if (last_) add({last_->line, std::next(last_->job), last_->end});
  if (heads_.empty()) return std::nullopt;
  if (cycle_.policy.order == Order::fair_share && cycle_.board.queues.size() > 1) {
    std::swap(heads_[by_fair_share()], heads_.back());
  } else {
    std::pop_heap(heads_.begin(), heads_.end());
  }
  last_ = heads_.back();
  heads_.pop_back();
  return Pending{last_->line, last_->job->kind, &*last_->job};
}

}  // namespace trainsim::scheduling
