
#include "sim/run/job_actor.hpp"
// The job while it runs.

namespace trainsim {

/// Against the healthy job. Where traffic dominates, fewer replicas can be faster, but goodput stops at that.
double JobActor::running_share() {
  if (recovery().policy == ShortagePolicy::heal) {
    restarting_.rejoin_by(now_);
    return std::max(0.0, 1.0 * (units_running_ - restarting_.count()) / setup_.units);
  }
  if (units_running_ == setup_.units) return 1;
  const double kept = 1.0 * units_running_ / setup_.units;
  const double step_ratio =
      std::lerp(1.0, setup_.shrunk_step_ratio, std::min(1.0, (1 - kept) / (1 - setup_.shrunk_to)));
  return std::min(1.0, kept / step_ratio);
}

/// Nodes rejoin at the next restart, unless waiting for it would lose more than stopping now.
bool JobActor::worth_growing() const {
  const SaveCycle& save = phase_->saves[Store::shared];
  const double gain = 1.0 * (units_available() - units_running_) / setup_.units;
  return gain > 0 && mtbf_ * gain > save.durable_after + recovery().queue_wait.mean() +
                                        recovery().restart->mean() / recovery().restart_success + save.load;
}

Seconds JobActor::notice_of(const Incident& incident) const {
  if (incident.kind == Incident::Kind::drain) return forever;
  const Cause& cause = cause_of(incident);
  return cause.effect->is_planned && !cause.rollback ? cause.notice : Seconds(-1);
}

/// The groups that are hit restart, and the rest regroup. Returns false if none is left to heal from.
bool JobActor::heal(const Incident& incident) {
  const Cause& cause = cause_of(incident);
  const bool is_sudden = notice_of(incident) < phase_->step;
  const Seconds noticed = now_ + (is_sudden ? recovery().time_to_detect(cause) : Seconds());
  const Restart restart = restart_after(&incident, incident.takes_nodes);
  const Seconds back = noticed + restart.response + restart.queue + restart.launch + setup_.load_from_peer;
  // Groups that find no spare stay out until there are nodes for them.
  int stranded = std::exchange(units_running_, units_available()) - units_available();
  bool was_training = stranded > 0;
  int last = absent;
  restarting_.rejoin_by(now_);
  faults_.fleet.for_each_node(cause.per, incident.unit, [&](int node) {
    const int group = static_cast<int>(node / setup_.nodes_per_unit);
    if (std::exchange(last, group) != group && stranded-- <= 0)
      was_training = restarting_.leave(group, back) || was_training;
  });
  if (units_running_ <= restarting_.count()) return false;
  if (!was_training) return true;
  ++outcome_.heals;
  pace_.pause_until(noticed, RunPart::detection);
  pace_.pause_until(noticed + recovery().regroup, RunPart::stalled);
  // The step in flight is discarded, so a fault costs at least that long.
  if (is_sudden) pace_.pause_until(now_ + phase_->step, RunPart::lost_work);
  return true;
}

std::optional<JobActor::Interruption> JobActor::react_to(const Incident& incident) {
  if (stops_job(incident)) {
    if (recovery().heals(cause_of(incident)) && heal(incident)) return std::nullopt;
    return Interruption{incident, notice_of(incident)};
  }
  if (recovery().policy == ShortagePolicy::heal) {
    for (; units_running_ < units_available(); ++units_running_) {
      const Restart restart = restart_after(nullptr, true);
      restarting_.leave(absent, now_ + restart.queue + restart.launch + setup_.load_from_peer);
    }
  } else if (worth_growing()) {
    owed_.cover(restart_after(nullptr, true));
    return Interruption{std::nullopt, forever};
  }
  return std::nullopt;
}

/// For its time limit or the week's upkeep, early enough to save first.
Seconds JobActor::next_own_stop() {
  while (upkeep_ends_ <= now_) upkeep_ends_ += week;
  const Seconds due = std::min(allocation_ends(), upkeep_begins());
  return std::max(now_, due - phase_->saves[Store::shared].durable_after);
}

JobActor::Interruption JobActor::stop_on_schedule() {
  count_event();
  const bool is_for_upkeep = upkeep_begins() <= allocation_ends();
  if (is_for_upkeep) downtime_.upkeep = upkeep_ends_;
  is_past_time_limit_ = !is_for_upkeep;
  ++outcome_.planned_stops;
  ++(is_for_upkeep ? outcome_.upkeeps : outcome_.time_limits);
  owed_.cover(restart_after(nullptr, !is_for_upkeep));
  return {std::nullopt, forever};
}

/// Saves under way get `grace` more to become durable.
void JobActor::keep_durable_copies(const Stretch& stretch, Seconds worked, Seconds grace) {
  for (const Store store : all_of<Store>()) {
    const double step = stretch.newest_copy(store, worked, worked + grace);
    if (step > 0) copies_.keep(store, steps_ + stretch.first_save(store), steps_ + step);
  }
}

std::optional<JobActor::Interruption> JobActor::train_until_interrupted() {
  mark();
  const Stretch stretch(phase_->step, phase_->saves, copies_.behind(steps_), phase_->evaluation, steps_,
                        evaluated_up_to_);
  const double steps_left = phase_->steps - steps_;
  const Seconds needed = std::isinf(steps_left) ? forever : stretch.end_of(steps_left);
  const Seconds own_stop = next_own_stop();
  Seconds worked;
  std::optional<Interruption> interruption;
  bool complete = false;
  while (!interruption) {
    const Drags drags = feed_.drags;
    const double drag = drags.sum();
    const double generating =
        generators_missing_ > 0 ? setup_.generators.speed_without(generators_missing_) : 1;
    pace_.settle(now_, std::min(running_share(), generating) / (1 + drag));
    const Seconds start = now_;
    const Seconds own_reach = std::min({phase_end_, own_stop, pace_.next_change(), restarting_.next_back()});
    const Seconds arrival = feed_.next_by(
        feed_.is_shared ? std::min(own_reach, now_ + pace_.time_to_do(needed - worked, now_)) : own_reach);
    const Seconds reach = std::min(arrival, own_reach);
    const Seconds possible = reach == forever ? forever : pace_.work_between(now_, reach);
    complete = worked + possible >= needed;
    const Seconds work = complete ? needed - worked : possible;
    now_ = complete ? std::min(reach, now_ + pace_.time_to_do(work, now_)) : reach;
    worked += work;
    steps_in_stretch_ = worked / phase_->step;
    if (!pace_.is_full()) {
      for (const Drag each : all_of<Drag>()) dragged_[each] += work * drags[each];
      outcome_.parts[pace_.loses_to()] += std::max(Seconds(), now_ - start - work * (1 + drag));
    }
    is_out_of_time_ = now_ == phase_end_;
    if (complete || is_out_of_time_) break;
    if (now_ == own_stop) {
      interruption = stop_on_schedule();
    } else if (now_ == arrival) {
      interruption = react_to(take_incident());
    }
  }
  const double done = complete ? steps_left : stretch.steps_done_by(worked);
  const auto [saving, evaluating] = stretch.pauses_by(worked, done);
  outcome_.parts[RunPart::checkpoint] += saving;
  outcome_.parts[RunPart::evaluation] += evaluating;
  if (!complete)
    outcome_.parts[RunPart::lost_work] +=
        std::max(Seconds(), worked - saving - evaluating - phase_->step * done);
  if (interruption) {
    // A corrupt job runs on, so saves that began before the corruption still finish.
    const Cause* cause = interruption->incident ? &cause_of(*interruption->incident) : nullptr;
    keep_durable_copies(
        stretch, worked,
        cause != nullptr && cause->effect->corrupts ? recovery().time_to_detect(*cause) : Seconds());
  }
  steps_ += done;
  evaluated_up_to_ =
      std::max(evaluated_up_to_, evaluating < stretch.evaluating_up_to(done) ? steps_ - 1 : steps_);
  steps_in_stretch_ = 0;
  return interruption;
}

}  // namespace trainsim
