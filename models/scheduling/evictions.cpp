#include "models/scheduling/victims.hpp"
// KAI's consolidation, reclaim and preemption.

namespace trainsim::scheduling {
namespace {

/// KAI's default.
constexpr std::size_t most_tried_for_a_move = 16;
constexpr std::size_t every_one = std::numeric_limits<std::size_t>::max();

/// Tries each line's jobs until one fails. A job that fits as things are is waiting its turn, and takes no
/// one's place.
template <class Wanted, class Attempt>
void for_each_waiting(Cycle& cycle, Wanted is_wanted, Attempt starts) {
  if (!cycle.any_head(is_wanted)) return;
  const Policy& policy = cycle.policy;
  Lineup lineup(cycle);
  while (const auto job = lineup.next()) {
    const JobKind& kind = cycle.kind(job->kind);
    if (!is_wanted(kind) ||
        ((policy.blocking || policy.backfill) && cycle.admits(kind) &&
         policy.seating.fits(cycle.floor, kind.ask)) ||
        !starts(*job, kind))
      lineup.skip_line();
  }
}

/// In victim order. Empty if the job would not fit even with all of them gone.
template <class Test>
Victims candidates_for(const Cycle& cycle, const Ask& ask, std::size_t most, Test is_fair_game) {
  Victims found;
  for (const Running& other : cycle.board.running) {
    if (is_fair_game(cycle.kind(other.kind)) && cycle.can_evict(other)) found.push_back(&other);
  }
  const auto would_fit = [&] {
    Floor cleared = cycle.floor;
    for (const Running* other : found) cleared.release(cycle.seats_of(*other));
    return cycle.policy.seating.fits(cleared, ask);
  };
  if (found.empty() || !would_fit()) return {};
  found = in_victim_order(cycle, std::move(found), most);
  return found.size() < most || would_fit() ? found : Victims();
}

/// The ancestors of the two queues that are siblings.
std::pair<int, int> sides_of(const Queues& queues, int taker, int giver) {
  for (; taker != absent; taker = queues[taker].parent) {
    for (int side = giver; side != absent; side = queues[side].parent) {
      if (queues[side].parent == queues[taker].parent) return {taker, side};
    }
  }
  return {absent, absent};
}

bool may_take_from(const Cycle& cycle, const Uses& uses, const JobKind& taker, int giver) {
  const Queues& queues = cycle.board.queues;
  const auto [taking, giving] = sides_of(queues, taker.queue, giver);
  return uses[giving].held > cycle.due(giving) + crumb ||
         (uses[giving].held > queues[giving].quota + crumb &&
          cycle.uses[taking].held + taker.ask.gpus() <= queues[taking].quota + crumb);
}

bool is_fair_to_reclaim(const Cycle& cycle, const JobKind& taker, const Victims& evicted) {
  const Queues& queues = cycle.board.queues;
  Uses uses = cycle.uses;
  std::set<int> givers;
  for (const Running* victim : evicted) {
    const JobKind& giver = cycle.kind(victim->kind);
    if (!may_take_from(cycle, uses, taker, giver.queue)) return false;
    count_held(uses, queues, giver, -1);
    givers.insert(giver.queue);
  }
  if (queue_in_the_way(cycle.policy, queues, uses, taker) != absent) return false;
  count_held(uses, queues, taker, 1);
  return std::ranges::all_of(givers, [&](int giver) {
    const auto [taking, giving] = sides_of(queues, taker.queue, giver);
    return uses[taking].held <= cycle.fair_share(taking) + crumb || cycle.fair_share(giving) == 0 ||
           uses[taking].held * cycle.fair_share(giving) <
               uses[giving].held * cycle.fair_share(taking) - crumb;
  });
}

}  // namespace

void consolidate(Cycle& cycle) {
  const auto is_wanted = [&](const JobKind& kind) {
    return kind.is_preemptible && kind.ask.gpus() <= cycle.floor.free_gpus() + crumb && cycle.admits(kind);
  };
  for_each_waiting(cycle, is_wanted, [&](const Pending& job, const JobKind& kind) {
    const Victims candidates =
        candidates_for(cycle, kind.ask, most_tried_for_a_move, [](const JobKind&) { return true; });
    return !candidates.empty() &&
           start_over_victims(cycle, job, candidates, [](const Victims& evicted) { return evicted.empty(); });
  });
}

void reclaim(Cycle& cycle) {
  if (cycle.board.queues.size() == 1) return;
  const auto is_wanted = [&](const JobKind& kind) {
    return cycle.uses[kind.queue].held + kind.ask.gpus() <= cycle.fair_share(kind.queue) + crumb;
  };
  for_each_waiting(cycle, is_wanted, [&](const Pending& job, const JobKind& kind) {
    const Victims candidates = candidates_for(cycle, kind.ask, every_one, [&](const JobKind& other) {
      // The two would take turns for ever.
      const bool would_preempt_back =
          cycle.policy.preemption == Preemption::any_queue && cycle.rank_of(other) > cycle.rank_of(kind);
      return other.queue != kind.queue && !would_preempt_back;
    });
    return !candidates.empty() && start_over_victims(cycle, job, candidates, [&](const Victims& evicted) {
      return is_fair_to_reclaim(cycle, kind, evicted);
    });
  });
}

void preempt_in_own_queue(Cycle& cycle) {
  const auto yields = [](const JobKind& other, const JobKind& kind) {
    return other.queue == kind.queue && other.priority < kind.priority && other.is_preemptible;
  };
  std::vector<int> lowest_running(cycle.board.queues.size(), std::numeric_limits<int>::max());
  for (const Running& job : cycle.board.running) {
    const JobKind& kind = cycle.kind(job.kind);
    if (kind.is_preemptible) lowest_running[kind.queue] = std::min(lowest_running[kind.queue], kind.priority);
  }
  const auto is_wanted = [&](const JobKind& kind) { return kind.priority > lowest_running[kind.queue]; };
  for_each_waiting(cycle, is_wanted, [&](const Pending& job, const JobKind& kind) {
    const Victims candidates =
        candidates_for(cycle, kind.ask, every_one, [&](const JobKind& other) { return yields(other, kind); });
    return !candidates.empty() && start_over_victims(cycle, job, candidates, [&](const Victims& evicted) {
      Uses uses = cycle.uses;
      for (const Running* victim : evicted)
        count_held(uses, cycle.board.queues, cycle.kind(victim->kind), -1);
      return queue_in_the_way(cycle.policy, cycle.board.queues, uses, kind) == absent;
    });
  });
}

}  // namespace trainsim::scheduling
