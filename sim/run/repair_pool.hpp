#pragma once

#include <queue>
#include <span>
#include <unordered_map>

#include "models/reliability/fault_stream.hpp"
#include "sim/run/run_plan.hpp"

namespace trainsim {

/// Something that the job must react to.
struct Incident {
  enum class Kind { fault, drain, nodes_back };
  Seconds time = forever;
  Kind kind = Kind::fault;
  int cause = 0;
  int unit = 0;
  bool takes_nodes = false;
  int nodes_down = 0;  ///< These two are as they stand afterwards.
  int nodes_missing = 0;
};

/// Calls `visit` with each of the job's nodes that a fault of this scope hits.
template <class Visit>
void for_each_node_hit(const Fleet& fleet, Scope scope, int unit, Visit visit) {
  if (scope == Scope::job) {
    for (int node = 0; node < fleet.nodes(); ++node) visit(node);
  } else if (scope <= Scope::node) {
    visit(unit);
  } else {
    for (const int node : fleet.nodes_of[scope][unit]) visit(node);
  }
}

/// Takes failed nodes in, repairs them in parallel, and fills their places with spares while there are any.
class RepairPool {
 public:
  explicit RepairPool(const FaultPlan& plan);

  /// The incidents up to and including the last of `faults`.
  std::vector<Incident> handle(std::span<const Fault> faults);

 private:
  struct Due {
    Seconds time;
    int node;
    bool is_named;
    bool operator>(const Due& other) const { return time > other.time; }
  };
  struct Straggling {
    Fault fault;
    bool operator>(const Straggling& other) const { return fault.time > other.fault.time; }
  };

  void advance_to(Seconds time, std::vector<Incident>& incidents);
  Incident take_out(const Fault& fault, Incident::Kind kind);
  void change_down(int node, int change);

  const FaultPlan& plan_;
  int spares_per_pool_;
  std::vector<int> down_in_pool_;
  int down_ = 0;
  int missing_ = 0;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> repairs_;
  std::priority_queue<Straggling, std::vector<Straggling>, std::greater<>> drains_;
  std::unordered_map<int, int> open_records_;
};

}  // namespace trainsim
