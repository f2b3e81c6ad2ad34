#include "sim/run/saved_copies.hpp"

#include <algorithm>

namespace trainsim {

PerEnum<Store, double> SavedCopies::behind(double step) const {
  PerEnum<Store, double> steps;
  for (const Store tier : all_of<Store>()) steps[tier] = saved_[tier] ? step - step_[tier] : step;
  return steps;
}

bool SavedCopies::is_lost(int node) const {
  return std::ranges::find(lost_nodes_, node) != lost_nodes_.end();
}

void SavedCopies::spoil_nearby() {
  drop(Store::memory);
  drop(Store::local);
}

void SavedCopies::suffer(const Cause& cause, const Incident& incident) {
  if (cause.per == Scope::job) {
    drop(Store::memory);
    if (incident.takes_nodes) drop(Store::local);
    return;
  }
  if (!incident.takes_nodes || (!saved_[Store::memory] && !saved_[Store::local])) return;
  for_each_node_hit(fleet_, cause.per, incident.unit, [&](int node) {
    lost_nodes_.push_back(node);
    for (const Store tier : {Store::memory, Store::local}) {
      // A shard's copies are spread evenly over the job, as far from each other as they can be.
      const int copies = std::min(saves_[tier].copies, fleet_.nodes());
      const int spacing = fleet_.nodes() / copies;
      for (int own_copy = 0; own_copy < copies && saved_[tier]; ++own_copy) {
        int lost = 0;
        while (lost < copies &&
               is_lost((node + (lost - own_copy) * spacing + fleet_.nodes()) % fleet_.nodes()))
          ++lost;
        if (lost == copies) drop(tier);
      }
    }
  });
}

SavedCopies::Copy SavedCopies::newest_surviving() const {
  Copy newest;
  for (const Store tier : all_of<Store>()) {
    if (saved_[tier] && (!newest.tier || step_[tier] > newest.step)) newest = {tier, step_[tier]};
  }
  return newest;
}

}  // namespace trainsim
