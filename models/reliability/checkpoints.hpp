#pragma once

#include <optional>
#include <vector>

#include "models/names.hpp"
#include "models/reliability/durations.hpp"

namespace trainsim {

enum class Store { memory, local, shared };
template <>
inline constexpr auto names_of<Store> = spelled("memory", "local", "shared");

enum class SaveMode { sync, async };
template <>
inline constexpr auto names_of<SaveMode> = spelled("sync", "async");

/// What the user asked of one store. Empty values are modelled.
struct StorePolicy {
  bool enabled = false;
  std::optional<Interval> interval;  ///< Empty for the optimum; `forever` for never.
  int copies = 1;
  std::optional<Seconds> stall;
  std::optional<Seconds> durable_after;
  std::optional<Seconds> load;
};

struct CheckpointPolicy {
  SaveMode mode = SaveMode::async;
  double background_slowdown = 0;  ///< The share of speed lost while a save runs in the background.
  /// What the software of one rank reaches: from its GPU to host memory, and to and from shared storage.
  Bandwidth copy_rate, write_rate, read_rate;
  std::optional<Seconds> coordination;  ///< Empty if it grows with the ranks.
  PerEnum<Store, StorePolicy> stores;
};

struct Cause;
struct Fleet;
/// Whether these nodes hold every copy of some shard. A shard's copies are spread evenly over the job.
bool hold_every_copy(const std::vector<int>& nodes, int copies, int job_nodes);
/// Whether one fault of this cause, at this unit of its scope, leaves a copy on this store.
bool copy_survives(Store store, int copies, const Cause& cause, bool takes_nodes, const Fleet& fleet,
                   int unit);

/// One store's times, as the long run uses them.
struct SaveCycle {
  double every_steps = std::numeric_limits<double>::infinity();
  int copies = 1;
  Seconds stall;
  Seconds cost;           ///< The stall, and the speed lost to the background write.
  Seconds durable_after;  ///< From the start of the save.
  Seconds load;
  /// The next save waits until this one is durable.
  double fewest_steps(Seconds step) const {
    return std::max(1.0, std::ceil((durable_after - cost) / step - 1e-9));
  }
  bool operator==(const SaveCycle&) const = default;
};

/// A pause after every so many steps of a phase.
struct Evaluation {
  double every_steps = std::numeric_limits<double>::infinity();
  Seconds takes;
};

/// Under Poisson faults with blocking saves, where a fault during recovery starts it again.
double exact_goodput(Seconds mtbf, Seconds interval, Seconds save, Seconds recovery);
/// The interval at which that is highest.
Seconds optimal_interval(Seconds mtbf, Seconds save);
/// Its first-order approximation, after Young (1974) and Daly (2006).
Seconds young_daly_interval(Seconds mtbf, Seconds save);

/// An unbroken stretch of training, in closed form: its pauses cost no events. Steps count from its start,
/// and times are at full speed.
class Stretch {
 public:
  /// `unsaved` is how many steps each store's newest copy is behind at the start. An evaluation that is due
  /// there, and was cut short, is done again.
  Stretch(Seconds step, const PerEnum<Store, SaveCycle>& cycles, const PerEnum<Store, double>& unsaved,
          const Evaluation& evaluation = {}, double first_step = 0, double evaluated_up_to = 0);

  /// When the given step ends, before any save that follows it.
  Seconds end_of(double steps) const;
  double steps_done_by(Seconds time) const;
  /// The time spent on saves and on evaluation, given the steps that are done by then.
  std::pair<Seconds, Seconds> pauses_by(Seconds time, double steps) const;
  Seconds evaluating_up_to(double steps) const { return evaluation_.cost * evaluation_.count_up_to(steps); }
  double first_save(Store store) const { return saves_[store].first; }
  /// The step of the newest save that began by `started_by` and was durable by `durable_by`; 0 if none.
  double newest_copy(Store store, Seconds started_by, Seconds durable_by) const;

 private:
  struct Cycle {
    double first;
    double every;
    Seconds cost;

    double count_up_to(double steps) const {
      return steps < first ? 0 : std::floor((steps - first) / every) + 1;
    }
  };

  Seconds saving_up_to(double steps) const;

  Seconds step_;
  const PerEnum<Store, SaveCycle>* cycles_;
  PerEnum<Store, Cycle> saves_;
  Cycle evaluation_;
  Seconds mean_step_;
};

}  // namespace trainsim
