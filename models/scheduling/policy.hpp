#pragma once

#include <map>
#include <set>

#include "models/scheduling/queues.hpp"
#include "models/scheduling/seating.hpp"
// A scheduler is a function from how things stand to what should change.

namespace trainsim::scheduling {
enum class Order { submit, duration, priority, fair_share };
enum class Preemption { none, any_queue, own_queue };
}  // namespace trainsim::scheduling

template <>
inline constexpr auto trainsim::names_of<trainsim::scheduling::Order> = spelled("submit", "duration",
                                                                                "priority", "fair-share");
template <>
inline constexpr auto trainsim::names_of<trainsim::scheduling::Preemption> = spelled("none", "any-queue",
                                                                                     "own-queue");

namespace trainsim::scheduling {

/// Of Slurm's priority factors, which each go from 0 to 1.
struct Weights {
  double age = 0;
  double size = 0;
  double fair_share = 0;
};

struct Policy {
  std::string name;
  Order order = Order::submit;
  Weights weights;
  bool blocking = true;  ///< The first job that cannot start holds back the rest.
  bool backfill = false;
  int backfill_depth = 0;
  Seating seating;
  bool fractions = false;
  Preemption preemption = Preemption::none;
  bool reclaim = false;
  bool consolidation = false;
  int preemptible_below = std::numeric_limits<int>::max();
  Seconds min_runtime;
  Seconds requeue_delay;

  bool minds_quotas() const { return order == Order::fair_share || reclaim; }
  bool orders_by_priority() const { return order == Order::priority || order == Order::fair_share; }
};

/// Jobs that a scheduler can tell apart only by their times.
struct JobKind {
  Ask ask;
  int queue = 0;
  int priority = 0;
  bool is_preemptible = true;
  auto operator<=>(const JobKind&) const = default;
};

/// The line that each kind waits in, numbered by its first kind. Kinds that differ only in priority share one
/// wherever a job that cannot start shows that those behind it cannot either.
std::vector<int> lines_of(const Policy& policy, const std::vector<JobKind>& kinds);

struct Waiting {
  int job = 0;  ///< Numbered as they arrive.
  int kind = 0;
  int priority = 0;  ///< Where that sets the order, and otherwise nothing.
  Seconds rank{};    ///< Its duration where that sets the order, and otherwise nothing.
  Seconds since{};
  Seconds estimate{};  ///< Of how long it will run.
  int turn = job;      ///< Later, if it went to the back.
  bool operator<(const Waiting& other) const {
    return std::tuple(-priority, rank, turn) < std::tuple(-other.priority, other.rank, other.turn);
  }
};

struct Running {
  int job = 0;
  int kind = 0;
  Seats seats;
  Seconds start{};
  Seconds expected_end{};
};

struct Board {
  const Queues& queues;
  const std::vector<JobKind>& kinds;
  Floor floor;
  Uses uses = Uses(queues.size());
  std::map<int, std::set<Waiting>> lines{};  ///< By `lines_of`; none is empty.
  std::vector<Running> running{};
  Seconds now{};
  Children children{queues};
};

/// Adds a job's GPUs to what its queues hold, or with a `sign` of -1 takes them away.
void count_held(Uses& uses, const Queues& queues, const JobKind& kind, double sign);
void count_pending(Uses& uses, const Queues& queues, const JobKind& kind, double sign);
/// As `queue_in_the_way`.
int queue_in_the_way(const Policy& policy, const Queues& queues, const Uses& uses, const JobKind& kind);

struct Decisions {
  std::map<int, Seats> started;   ///< By job.
  std::map<int, Seats> reseated;  ///< Running jobs, by job. With no seats, they are evicted.
};

Decisions decide(const Policy& policy, const Board& board);

}  // namespace trainsim::scheduling
