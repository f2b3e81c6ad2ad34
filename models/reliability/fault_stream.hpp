#pragma once

#include <deque>
#include <optional>
#include <queue>
#include <vector>

#include "models/random.hpp"
#include "models/reliability/recovery.hpp"

namespace trainsim {

struct Fault {
  Seconds time = forever;
  int cause = 0;
  int unit = 0;                ///< Which node, domain or leaf of the job.
  double repair_quantile = 0;  ///< Drawn with the fault, so that every design meets the same luck.
  std::optional<Seconds> recorded_repair{};
  bool is_on_lemon = false;
  bool needs_lemon = false;  ///< A spare in the lemon's place would not have had it.
};

/// Lemons are often away for repair, and the total stays as given.
struct LemonRates {
  double ordinary = 1;  ///< Another node's rate, over the mean.
  Seconds in_service;   ///< A lemon's mean time from its return to its next repair.

  LemonRates(const Lemons& lemons, const std::vector<Cause>& causes, const Recovery& recovery, int nodes);
  /// A run starts at an arbitrary moment, when this lemon may be away until some time later.
  Seconds first_return(const RepairTime& repair, std::uint64_t luck) const;
};

/// One trial's faults in order of time. Each cause draws from its own random stream.
class FaultStream {
 public:
  /// `causes` comes from causes_for_job, and `ordinary` from LemonRates.
  FaultStream(const Failures& failures, const std::vector<Cause>& causes, const Fleet& fleet,
              std::uint64_t key, double ordinary = 1, const Operator& runner = {});

  /// At time `forever` once there are no more.
  Fault next();

 private:
  /// A renewal process: of one cause, or of all unplanned causes when they come in bursts.
  struct Arrivals {
    RandomStream random;
    Seconds mean_gap;
    int cause;  ///< Negative for bursts.
  };
  /// One pass over the trace, for `trace.nodes` of the job's nodes.
  struct Playback {
    Seconds shift;
    std::size_t first;
    std::size_t played = 0;
    int first_node;
    int nodes;
    std::vector<int> shuffled;  ///< Each recorded node's number, if only some of them are played.
  };

  Seconds gap(Arrivals& arrivals, bool is_first);
  Seconds mtbf_here(const Cause& cause) const;
  void pick_among_lemons(Fault& fault, double uniform) const;
  Fault draw(std::size_t index);
  int pick_burst_cause(Arrivals& arrivals) const;
  Fault recorded(const RecordedFault& record, Seconds time, int node);
  void start_replay();
  Seconds next_in(const Playback& playback) const;
  void queue(std::size_t playback);
  Fault replay();
  Fault resample();
  Fault next_from_list();

  const Failures& failures_;
  const std::vector<Cause>& causes_;
  const Fleet& fleet_;
  Operator operator_;
  int drawn_causes_;  ///< Those before the trace's.
  int lemons_;
  double node_rate_;  ///< Against the mean, with this trial's lemons.
  std::vector<Arrivals> arrivals_;
  std::vector<Seconds> due_;

  RandomStream list_random_;
  std::vector<Playback> playbacks_;
  using Due = std::pair<Seconds, std::size_t>;
  std::priority_queue<Due, std::vector<Due>, std::greater<>> due_playbacks_;
  std::deque<Fault> burst_;
  std::size_t cursor_ = 0;
  int left_in_block_ = 0;
  Seconds resampled_until_;
  Fault from_list_;
};

}  // namespace trainsim
