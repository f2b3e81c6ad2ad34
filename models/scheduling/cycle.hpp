#pragma once

#include "models/scheduling/policy.hpp"

namespace trainsim::scheduling {

struct Pending {
  int line;
  int kind;
  const Waiting* waiting;
};

/// One pass of a scheduler: the board as its decisions so far would leave it.
class Cycle {
 public:
  Cycle(const Policy& given_policy, const Board& given_board);

  const JobKind& kind(int index) const { return board.kinds[index]; }
  /// Whether the first job of any line passes the test.
  template <class Test>
  bool any_head(Test test) const {
    return std::ranges::any_of(board.lines,
                               [&](const auto& line) { return test(kind(line.second.begin()->kind)); });
  }
  bool admits(const JobKind& job) const {
    return queue_in_the_way(policy, board.queues, uses, job) == absent;
  }
  /// Empty once it is evicted.
  const Seats& seats_of(const Running& job) const;
  bool can_evict(const Running& job) const;
  /// Under `preemption: any-queue`, a job may preempt those of a lower rank.
  std::pair<int, int> rank_of(const JobKind& job) const {
    return {board.queues[job.queue].priority, job.priority};
  }
  bool outranks_any(const JobKind& job) const { return rank_of(job) > lowest_rank_; }
  /// Whether enough GPUs are free, or it may preempt for more.
  bool could_start(const JobKind& job) const;
  double fair_share(int queue) const;
  /// What the queue is due: its quota or its fair share, up to its limit.
  double due(int queue) const;

  /// For these two, the floor must already show the change.
  void start(const Pending& job, Seats seats);
  void reseat(const Running& job, Seats seats);

  const Policy& policy;
  const Board& board;
  Floor floor;
  Uses uses;
  Decisions decisions;
  /// The seats of the jobs that it has started, and when they should end.
  std::vector<std::pair<const Seats*, Seconds>> started;

 private:
  mutable std::vector<double> fair_shares_;
  /// Among the running jobs, under `preemption: any-queue`.
  std::pair<int, int> lowest_rank_{std::numeric_limits<int>::max(), 0};
};

/// The waiting jobs that have not started, in the policy's order.
class Lineup {
 public:
  explicit Lineup(const Cycle& cycle);

  std::optional<Pending> next();
  /// Passes over the rest of the last job's line.
  void skip_line() { last_.reset(); }

 private:
  struct Head {
    int line;
    std::set<Waiting>::const_iterator job, end;
    std::tuple<int, int, double, Seconds, int> place{};

    bool operator<(const Head& other) const { return place > other.place; }
  };

  void add(Head head);
  std::size_t by_fair_share() const;

  const Cycle& cycle_;
  std::vector<double> fair_tree_;
  std::vector<Head> heads_;  ///< A heap.
  std::optional<Head> last_;
};

/// Picks a leaf queue from the root down, by KAI's tests between siblings. `next` has the GPUs of each leaf's
/// next job, or nothing if it has none. For a victim they are negative, and the order is reversed.
int pick_queue(const Cycle& cycle, const Uses& uses, std::vector<std::optional<double>> next);

/// Conservative backfill, from the `first` job that could not start.
void backfill(Cycle& cycle, Lineup& lineup, const Pending& first);
/// As Slurm does. Returns whether the job started.
bool preempt_in_any_queue(Cycle& cycle, const Pending& job);

// KAI's actions, which each go through all the waiting jobs.
void allocate(Cycle& cycle);
void consolidate(Cycle& cycle);
void reclaim(Cycle& cycle);
void preempt_in_own_queue(Cycle& cycle);

}  // namespace trainsim::scheduling
