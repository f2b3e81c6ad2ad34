#pragma once

#include <vector>

#include "sim/run/repair_pool.hpp"

namespace trainsim {

/// The newest durable copy on each store, and what has happened to the nodes that hold it. Shared storage
/// also keeps every older one.
class SavedCopies {
 public:
  SavedCopies(const Fleet& fleet, const PerEnum<Store, SaveCycle>& saves, bool keeps_history)
      : fleet_(&fleet), saves_(&saves), keeps_history_(keeps_history) {}

  /// Copies at the store's interval, from the `first` step to the `last`.
  void keep(Store store, double first, double last);
  /// How many steps each store is behind.
  PerEnum<Store, double> behind(double step) const;

  void suffer(const Cause& cause, const Incident& incident);
  /// The nearby stores keep one copy, so a corruption that is found late has spoilt it.
  void spoil_nearby();
  /// Needs the history.
  void discard_after(double step);

  struct Copy {
    Store store;
    bool exists;  ///< If nothing survived, the run starts over.
    double step = 0;
  };
  Copy newest_surviving() const;
  /// The job has loaded that copy, and its holders have refilled any node that was replaced.
  void restored() { lost_nodes_.clear(); }

 private:
  void drop(Store store) { saved_[store] = false; }

  const Fleet* fleet_;
  const PerEnum<Store, SaveCycle>* saves_;
  bool keeps_history_;
  PerEnum<Store, double> step_;
  PerEnum<Store, bool> saved_;
  std::vector<std::pair<double, double>> history_;  ///< The first and last step of each run of shared copies.
  std::vector<int> lost_nodes_;
};

}  // namespace trainsim
