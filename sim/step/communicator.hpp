#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "models/training/rank_groups.hpp"
#include "sim/engine/simulation.hpp"

namespace trainsim {

/// Collectives of one size, tuned and routed, to run back to back.
struct Call {
  int flow = 0;
  Bytes bytes;
  Seconds latency;
  Seconds work;       ///< The flow's length at speed 1.
  Seconds alone;      ///< The whole call, with nothing in its way.
  Seconds on_cables;  ///< Of its latency.
  double efficiency = 1;
};

class Communicator;

/// The place of a posted call in its communicator's queue.
struct Ticket {
  Communicator* communicator = nullptr;
  std::int64_t number = 0;
  int recorded = absent;  ///< Its node, in a step that is recorded.

  void wait() const;
};

/// A stream of collectives, served by an actor of its own. A call starts once every member has posted it.
class Communicator {
 public:
  struct Interval {
    Seconds start;
    Seconds end;
  };

  Communicator(Role role, int stage, int members, bool stays_in_domain)
      : role_(role), stage_(stage), members_(members), stays_in_domain_(stays_in_domain) {}

  Role role() const { return role_; }
  int stage() const { return stage_; }
  /// Another communicator that can slow this one.
  void add_rival(const Communicator* rival) { rivals_.push_back(rival); }
  bool has_rivals() const { return !rivals_.empty(); }
  void keep_history() { keeps_history_ = true; }

  /// `number` counts the member's earlier posts. The call waits for `after`, and ends with `on_done`.
  Ticket post(std::int64_t number, const Call& call, Ticket after = {}, std::function<void()> on_done = {});
  void wait_for(std::int64_t number);
  /// Whether a call made now by the only member would take `Call::alone`, and need not be a flow. Inside a
  /// domain that is taken to hold while no rival is busy.
  bool is_undisturbed() const;
  Seconds busy_so_far() const;
  Seconds last_end() const { return last_end_; }
  const std::vector<Interval>& history() const { return history_; }

  /// The actor's life. `transfer` runs a call's flow.
  void serve(const std::function<void(const Call&)>& transfer);
  void close();

 private:
  struct Pending {
    const Call* call;
    int posts;
    Ticket after;
    std::function<void()> on_done;
  };

  bool is_ready() const { return !queue_.empty() && queue_.front().posts == members_; }

  Role role_;
  int stage_;
  int members_;
  bool stays_in_domain_;
  bool keeps_history_ = false;
  bool closed_ = false;
  std::vector<const Communicator*> rivals_;
  std::deque<Pending> queue_;
  std::int64_t completed_ = 0;
  Seconds busy_;
  Seconds last_end_;
  Seconds started_ = forever;
  std::vector<Interval> history_;
  engine::Signal posted_;
  engine::Signal done_;
};

}  // namespace trainsim
