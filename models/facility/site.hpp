#pragma once

#include "models/facility/cost.hpp"
#include "models/reliability/checkpoints.hpp"
#include "models/reliability/recovery.hpp"
#include "models/units.hpp"

namespace trainsim {

struct RunCost {
  Dollars network;  ///< To buy the switches, optics and cables.
  Dollars capex;    ///< To buy everything; 0 when renting.
  CostByPart parts;

  Dollars total() const { return parts.sum(); }
  bool operator==(const RunCost&) const = default;
};

/// How hard the working GPUs run, between idle (0) and their power limit (1). Assumptions, apart from the
/// limit itself, which sustained matrix work is known to reach, and a GPU that waits for launches, which
/// idles.
inline constexpr double computing_load = 1;
inline constexpr double communicating_load = 0.25;
inline constexpr double waiting_load = 0.1;

/// Holds until the next.
struct PowerSample {
  Seconds time;
  double load;
  Watts it;
  Watts facility;
  std::string_view phase;
};

struct SitePower {
  Watts it, facility, peak_it, peak_facility, network;
  Watts swing, step_swing, ramp_in_a_second, rack;
  Joules energy;
  bool operator==(const SitePower&) const = default;
};

/// The power, energy and cost of a cluster that runs one job.
class Site {
 public:
  /// `step_load` is the working GPUs' load in equal slices of a step.
  Site(const Platform& platform, int paid_gpus, int working_gpus, std::vector<double> step_load);

  /// Steps, a checkpoint, more steps, a crash, its recovery, and steps again.
  std::vector<PowerSample> profile(Seconds step, const SaveCycle& save, Seconds detect,
                                   Seconds restart) const;
  SitePower power(const std::vector<PowerSample>& profile, const RunBreakdown& time) const;
  /// Every node is paid for all the time: working, spare, idle or down.
  RunCost cost(const RunBreakdown& time) const;

  const BillOfMaterials& parts() const { return parts_; }
  const Bill& bill() const { return bill_; }
  int nodes() const { return nodes_; }

 private:
  Watts it_power(double load) const { return idle_ + range_ * load; }
  Joules energy(const RunBreakdown& time) const;

  const Platform& platform_;
  BillOfMaterials parts_;
  int gpus_;
  int nodes_;
  Bill bill_;
  std::vector<double> step_load_;
  double mean_load_;
  Watts idle_, range_;
};

}  // namespace trainsim
