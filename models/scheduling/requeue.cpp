#include "models/scheduling/cycle.hpp"
// Slurm's preemption.

namespace trainsim::scheduling {
namespace {

/// Takes jobs off a copy of the floor until the ask fits. Returns its seats, and drops the jobs that were not
/// needed.
Seats make_room(const Cycle& cycle, const Ask& ask, std::vector<const Running*>& jobs) {
  Floor floor = cycle.floor;
  for (std::size_t removed = 0; removed < jobs.size(); ++removed) {
    floor.release(cycle.seats_of(*jobs[removed]));
    if (Seats seats = cycle.policy.seating.seat(floor, ask); !seats.empty()) {
      jobs.resize(removed + 1);
      return seats;
    }
  }
  return {};
}

}  // namespace

bool preempt_in_any_queue(Cycle& cycle, const Pending& job) {
  const auto rank = [&](int kind) { return cycle.rank_of(cycle.kind(kind)); };
  if (!cycle.outranks_any(cycle.kind(job.kind))) return false;

  const Ask& ask = cycle.kind(job.kind).ask;
  std::vector<const Running*> victims;
  Floor cleared = cycle.floor;
  for (const Running& other : cycle.board.running) {
    if (rank(other.kind) >= rank(job.kind) || !cycle.can_evict(other)) continue;
    victims.push_back(&other);
    cleared.release(cycle.seats_of(other));
  }
  if (!cycle.policy.seating.fits(cleared, ask)) return false;
  std::ranges::sort(victims, {}, [&](const Running* other) {
    return std::tuple(rank(other->kind), other->seats.size(), other->job);
  });
  std::vector<int> nodes = nodes_of(make_room(cycle, ask, victims));
  const auto overlap = [&](const Running* other) {
    return std::ranges::count_if(cycle.seats_of(*other), [&](const Seat& seat) {
      return std::ranges::binary_search(nodes, seat.node);
    });
  };
  // The last one was needed for certain, so it goes first in a second try.
  std::rotate(victims.begin(), victims.end() - 1, victims.end());
  std::ranges::stable_sort(victims.begin() + 1, victims.end(), std::greater(), overlap);
  Seats seats = make_room(cycle, ask, victims);
  nodes = nodes_of(seats);
  for (const Running* victim : victims) {
    if (overlap(victim) == 0) continue;
    cycle.floor.release(cycle.seats_of(*victim));
    cycle.reseat(*victim, {});
  }
  cycle.floor.take(seats);
  cycle.start(job, std::move(seats));
  return true;
}

}  // namespace trainsim::scheduling
