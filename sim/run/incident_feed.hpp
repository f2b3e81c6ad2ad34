#pragma once

#include "sim/run/pace.hpp"
#include "sim/run/repair_pool.hpp"

namespace trainsim {

/// What a job hears from the cluster that it runs on.
class IncidentFeed {
 public:
  IncidentFeed() = default;
  IncidentFeed(const IncidentFeed&) = delete;
  IncidentFeed& operator=(const IncidentFeed&) = delete;
  virtual ~IncidentFeed() = default;

  /// When the next incident comes. If that is after the deadline, any time after it will do.
  virtual Seconds next_by(Seconds deadline) = 0;
  virtual Incident take() = 0;
  /// Where the cluster is shared: gives the job's nodes back, and returns when it has others.
  virtual Seconds queue_again(bool is_past_time_limit) = 0;
  /// At a time limit: whether the job starts anew on the nodes that it has, though some of them are down.
  virtual bool keeps_nodes() { return false; }

  bool is_shared = false;
  Seconds start{};
  Seconds end = forever;
  Drags drags{};  ///< News follows each change.
};

}  // namespace trainsim
