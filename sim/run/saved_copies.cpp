#include "sim/run/saved_copies.hpp"

namespace trainsim {

PerEnum<Store, double> SavedCopies::behind(double step) const {
  PerEnum<Store, double> steps;
  for (const Store store : all_of<Store>()) steps[store] = saved_[store] ? step - step_[store] : step;
  return steps;
}

void SavedCopies::keep(Store store, double first, double last) {
  step_[store] = last;
  saved_[store] = true;
  if (keeps_history_ && store == Store::shared) history_.emplace_back(first, last);
}

void SavedCopies::discard_after(double step) {
  for (const Store store : all_of<Store>()) saved_[store] = saved_[store] && step_[store] <= step;
  while (!history_.empty() && history_.back().first > step) history_.pop_back();
  if (history_.empty()) return;
  auto& [first, last] = history_.back();
  if (last > step) last = step - std::fmod(step - first, (*saves_)[Store::shared].every_steps);
  step_[Store::shared] = last;
  saved_[Store::shared] = true;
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
  fleet_->for_each_node(cause.per, incident.unit, [&](int node) { lost_nodes_.push_back(node); });
  for (const Store store : {Store::memory, Store::local}) {
    if (saved_[store] && hold_every_copy(lost_nodes_, (*saves_)[store].copies, fleet_->nodes())) drop(store);
  }
}

SavedCopies::Copy SavedCopies::newest_surviving() const {
  Store newest = Store::memory;
  for (const Store store : {Store::local, Store::shared}) {
    if (saved_[store] && (!saved_[newest] || step_[store] > step_[newest])) newest = store;
  }
  return {saved_[newest] ? newest : Store::shared, saved_[newest], saved_[newest] ? step_[newest] : 0};
}

}  // namespace trainsim
