#pragma once

#include <string>
#include <vector>

#include "models/scheduling/floor.hpp"

namespace trainsim::scheduling {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

/// Amounts are GPUs.
struct Queue {
  std::string name;
  int parent = absent;
  double quota = 0;
  double weight = 1;
  double limit = unlimited;
  int priority = 0;
};
/// Oldest first.
using Queues = std::vector<Queue>;

class Children {
 public:
  explicit Children(const Queues& queues);
  /// Those of `absent` are the top queues.
  const std::vector<int>& of(int parent) const { return lists_[parent - absent]; }

 private:
  std::vector<std::vector<int>> lists_;
};

/// With that of the queues below it.
struct QueueUse {
  double held = 0;
  double fixed = 0;  ///< Held by jobs that cannot be preempted.
  double pending = 0;
  double past = 0;  ///< Fades with time; only ratios matter.
};
using Uses = std::vector<QueueUse>;

/// The queue, and each one above it.
template <class Visit>
void up_from(const Queues& queues, int queue, Visit visit) {
  for (; queue != absent; queue = queues[queue].parent) visit(queue);
}

/// The first queue, from this one up, that these GPUs would take past its limit, or if they are `fixed`, past
/// its quota. Absent if there is none.
int queue_in_the_way(const Queues& queues, const Uses& uses, int queue, double gpus, bool fixed);

/// KAI's: quotas first, and the rest by priority and weight, from the root down.
std::vector<double> fair_shares(const Queues& queues, const Children& children, const Uses& uses,
                                double gpus);
/// The same, scaled down wherever quotas promise more than there is.
std::vector<double> attainable_shares(const Queues& queues, const Children& children, const Uses& uses,
                                      double gpus);

/// Slurm's Fair Tree: from 1 for the queue that has had least of its share, down to 1 / N.
std::vector<double> fair_tree_factors(const Queues& queues, const Children& children, const Uses& uses);

}  // namespace trainsim::scheduling
