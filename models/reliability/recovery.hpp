#pragma once

#include "models/reliability/failures.hpp"
#include "models/reliability/spares.hpp"
#include "models/remarks.hpp"

namespace trainsim {

enum class ShortagePolicy { wait, shrink, heal };
template <>
inline constexpr auto names_of<ShortagePolicy> = spelled("wait", "shrink", "heal");

/// One way back to training, in the order of its stages.
struct Restart {
  Seconds fix;
  Seconds response;
  Seconds queue;
  Seconds launch;  ///< Of all the attempts.
  int attempts = 0;

  /// Faults that share a restart each need their own to be over.
  void cover(const Restart& other);
};

inline constexpr Seconds week = 7 * day;

struct Recovery {
  std::string base;  ///< The built-in file that it starts from.
  Seconds detect;
  Seconds collective_timeout;
  Seconds detect_corruption;
  Delay response;
  std::optional<Delay> fix;  ///< Of a stop for a bug or a change.
  Seconds longest_fix = forever;
  std::optional<Delay> restart;
  bool from_memory = false;
  double restart_success = 1;
  std::optional<Seconds> load;
  Seconds upkeep;                    ///< Each week.
  bool has_built_in_upkeep = false;  ///< That stands for the stops, where the causes have none.
  std::optional<Seconds> time_limit;
  Delay queue_wait;
  Spares spares;
  RepairTime repair;
  ShortagePolicy policy = ShortagePolicy::shrink;
  std::optional<int> replica_groups;
  Seconds regroup;

  /// With a `restart` and a `fix`, where those were left out.
  Recovery with_usual_times(int gpus) const;
  /// Drops `upkeep` where nothing stops the job, or where the causes have the stops that it stands for.
  void settle_upkeep(const std::vector<Cause>& causes, Remarks& remarks);
  Seconds mean_fix() const { return fix->mean_up_to(longest_fix); }
  Seconds time_to_detect(const Cause& cause) const;
  Seconds mean_response(const Cause& cause) const;
  RepairTime repair_of(const Cause& cause) const;
  bool takes_nodes(const Cause& cause) const;
  /// Whether only the replica groups that it hits have to restart.
  bool heals(const Cause& cause) const;

  /// Needs `restart` and `fix`. Without a cause, the job stopped of its own accord.
  Restart draw_restart(const Cause* cause, bool queues, std::uint64_t luck) const;
  /// The same on average, for what has to restart.
  Seconds mean_downtime(const Cause& cause) const;
  /// In repair, from faults that take one node each. `causes` comes from causes_for_job.
  double mean_nodes_down(const std::vector<Cause>& causes, const Operator& runner = {}) const;
};

/// Published restarts take a median 0.6 of a power law through ByteRobust's times for a requeue, which are
/// 454, 545, 635 and 768 s from 2,048 to 16,384 GPUs.
Seconds usual_restart_time(int gpus);
/// Fitted to the goodput of published runs; docs/accuracy.md has them.
Delay usual_fix_time();

/// Where a run's time goes.
enum class RunPart {
  productive,
  checkpoint,
  lost_work,
  detection,
  restart,
  waiting_for_nodes,
  slowdown,
  evaluation,
  stalled,
  queued,
  upkeep,
  bugs_and_changes
};
template <>
inline constexpr auto names_of<RunPart> = spelled("productive", "checkpoint", "lost_work", "detection",
                                                  "restart", "waiting_for_nodes", "slowdown", "evaluation",
                                                  "stalled", "queued", "upkeep", "bugs_and_changes");
using RunBreakdown = PerEnum<RunPart, Seconds>;

}  // namespace trainsim
