#include "models/scheduling/cycle.hpp"

namespace trainsim::scheduling {

void count_held(Uses& uses, const Queues& queues, const JobKind& kind, double sign) {
  up_from(queues, kind.queue, [&](int queue) {
    uses[queue].held += sign * kind.ask.gpus();
    uses[queue].fixed += kind.is_preemptible ? 0 : sign * kind.ask.gpus();
  });
}

void count_pending(Uses& uses, const Queues& queues, const JobKind& kind, double sign) {
  up_from(queues, kind.queue, [&](int queue) { uses[queue].pending += sign * kind.ask.gpus(); });
}

int queue_in_the_way(const Policy& policy, const Queues& queues, const Uses& uses, const JobKind& kind) {
  return queue_in_the_way(queues, uses, kind.queue, kind.ask.gpus(),
                          policy.minds_quotas() && !kind.is_preemptible);
}

std::vector<int> lines_of(const Policy& policy, const std::vector<JobKind>& kinds) {
  const bool shares_lines = policy.orders_by_priority() || policy.preemption == Preemption::none;
  std::map<JobKind, int> first_alike;
  std::vector<int> lines;
  for (JobKind kind : kinds) {
    if (shares_lines) kind.priority = 0;
    lines.push_back(first_alike.try_emplace(kind, lines.size()).first->second);
  }
  return lines;
}

Cycle::Cycle(const Policy& given_policy, const Board& given_board)
    : policy(given_policy), board(given_board), floor(board.floor), uses(board.uses) {
  if (policy.preemption != Preemption::any_queue) return;
  for (const Running& job : board.running) lowest_rank_ = std::min(lowest_rank_, rank_of(kind(job.kind)));
}

const Seats& Cycle::seats_of(const Running& job) const {
  const auto changed = decisions.reseated.find(job.job);
  return changed == decisions.reseated.end() ? job.seats : changed->second;
}

bool Cycle::can_evict(const Running& job) const {
  return kind(job.kind).is_preemptible && board.now >= job.start + policy.min_runtime &&
         !seats_of(job).empty();
}

bool Cycle::could_start(const JobKind& job) const {
  return job.ask.gpus() <= floor.free_gpus() + crumb || outranks_any(job);
}

double Cycle::fair_share(int queue) const {
  if (fair_shares_.empty()) {
    double gpus = board.floor.free_gpus();
    for (std::size_t top = 0; top < board.queues.size(); ++top)
      gpus += board.queues[top].parent == absent ? board.uses[top].held : 0;
    fair_shares_ = fair_shares(board.queues, board.children, board.uses, gpus);
  }
  return fair_shares_[queue];
}

double Cycle::due(int queue) const {
  return std::min(board.queues[queue].limit, std::max(board.queues[queue].quota, fair_share(queue)));
}

void Cycle::start(const Pending& job, Seats seats) {
  count_held(uses, board.queues, kind(job.kind), 1);
  started.emplace_back(&(decisions.started[job.waiting->job] = std::move(seats)),
                       board.now + job.waiting->estimate);
}

void Cycle::reseat(const Running& job, Seats seats) {
  if (seats.empty()) count_held(uses, board.queues, kind(job.kind), -1);
  decisions.reseated[job.job] = std::move(seats);
}

void allocate(Cycle& cycle) {
  const Policy& policy = cycle.policy;
  // Ordering the jobs takes most of the time, and is of no use once none can start.
  const auto could_start = [&](const JobKind& kind) { return cycle.could_start(kind); };
  if (!cycle.any_head(could_start)) return;
  Lineup lineup(cycle);
  while (const auto job = lineup.next()) {
    if (cycle.admits(cycle.kind(job->kind))) {
      if (Seats seats = policy.seating.seat(cycle.floor, cycle.kind(job->kind).ask); !seats.empty()) {
        cycle.start(*job, std::move(seats));
        if (!cycle.any_head(could_start)) return;
        continue;
      }
      if (policy.preemption == Preemption::any_queue && preempt_in_any_queue(cycle, *job)) continue;
      if (policy.backfill) return backfill(cycle, lineup, *job);
      if (policy.blocking) return;
    }
    lineup.skip_line();
  }
}

Decisions decide(const Policy& policy, const Board& board) {
  if (board.lines.empty()) return {};
  Cycle cycle(policy, board);
  allocate(cycle);
  if (policy.consolidation) consolidate(cycle);
  if (policy.reclaim) reclaim(cycle);
  if (policy.preemption == Preemption::own_queue) preempt_in_own_queue(cycle);
  return std::move(cycle.decisions);
}

}  // namespace trainsim::scheduling
