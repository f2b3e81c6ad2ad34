#pragma once

#include <optional>
#include <vector>

#include "sim/run/repair_pool.hpp"

namespace trainsim {

/// The newest durable copy on each tier, and what has happened to the nodes that hold it.
class SavedCopies {
 public:
  SavedCopies(const Fleet& fleet, const PerEnum<Store, SaveCycle>& saves) : fleet_(fleet), saves_(saves) {}

  void store(Store tier, double step) {
    step_[tier] = step;
    saved_[tier] = true;
  }
  /// How many steps each tier is behind.
  PerEnum<Store, double> behind(double step) const;

  void suffer(const Cause& cause, const Incident& incident);
  /// The nearby tiers keep one copy, so a corruption that is found late has spoilt it.
  void spoil_nearby();

  struct Copy {
    std::optional<Store> tier;  ///< Empty if nothing survived, and the run starts over.
    double step = 0;
  };
  Copy newest_surviving() const;
  /// The job has loaded that copy, and its holders have refilled any node that was replaced.
  void restored() { lost_nodes_.clear(); }

 private:
  void drop(Store tier) { saved_[tier] = false; }
  bool is_lost(int node) const;

  const Fleet& fleet_;
  const PerEnum<Store, SaveCycle>& saves_;
  PerEnum<Store, double> step_;
  PerEnum<Store, bool> saved_;
  std::vector<int> lost_nodes_;
};

}  // namespace trainsim
