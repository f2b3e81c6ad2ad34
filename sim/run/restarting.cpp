
#include "sim/run/job_actor.hpp"
// The job from a stop until it runs again.

namespace trainsim {

void JobActor::suffer(const Incident& incident) {
  copies_.suffer(cause_of(incident), incident);
  owed_.cover(restart_after(&incident, incident.takes_nodes));
}

/// Shared storage if there is time, and otherwise a nearer store that outlives the stop. Empty if none will
/// do.
std::optional<Store> JobActor::store_to_save_to(const Interruption& interruption) const {
  if (interruption.notice >= phase_->saves[Store::shared].durable_after) return Store::shared;
  const Incident& incident = *interruption.incident;
  for (const Store store : {Store::local, Store::memory}) {
    const SaveCycle& save = phase_->saves[store];
    if (std::isfinite(save.every_steps) && interruption.notice >= save.durable_after &&
        copy_survives(store, save.copies, cause_of(incident), incident.takes_nodes, faults_.fleet,
                      incident.unit))
      return store;
  }
  return std::nullopt;
}

/// The nodes that gave notice leave once the save is durable, or once a fault gets in its way.
void JobActor::save_before_stopping(Store store, const std::optional<Incident>& reason) {
  std::vector<Incident> leaving;
  if (reason) leaving.push_back(*reason);
  const Seconds durable = now_ + phase_->saves[store].durable_after;
  std::optional<Incident> incident;
  while ((incident = pass_time(RunPart::checkpoint, durable))) {
    if (!stops_job(*incident)) continue;
    if (notice_of(*incident) < durable - now_) break;
    leaving.push_back(*incident);
  }
  if (!incident) copies_.keep(store, steps_, steps_);
  for (const Incident& each : leaving) suffer(each);
  if (incident) await_detection(*incident);
}

/// A crash ends a hang, but nothing except its own discovery ends a corruption.
void JobActor::await_detection(const Incident& first) {
  Seconds noticed = forever;
  const Cause& first_cause = cause_of(first);
  const bool corrupt = first_cause.effect->corrupts;
  const auto meet = [&](const Incident& incident) {
    const Cause& cause = cause_of(incident);
    suffer(incident);
    if (incident.kind == Incident::Kind::eviction) noticed = now_;
    if (cause.effect->corrupts != corrupt) return;
    noticed = std::min(
        noticed, incident.kind == Incident::Kind::drain ? now_ : now_ + recovery().time_to_detect(cause));
  };
  if (corrupt) copies_.spoil_nearby();
  if (first_cause.rollback)
    copies_.discard_after(
        std::max(0.0, steps_ - std::round(first_cause.rollback->at(phase_->step) / phase_->step)));
  meet(first);
  while (const auto incident = pass_time(corrupt ? RunPart::lost_work : RunPart::detection, noticed)) {
    if (stops_job(*incident)) meet(*incident);
  }
  roll_back_to(copies_.newest_surviving().step);
}

void JobActor::stop(const Interruption& interruption) {
  is_down_ = true;
  mark(interruption.incident ? interruption.incident->cause : absent);
  if (const auto store = store_to_save_to(interruption))
    return save_before_stopping(*store, interruption.incident);
  await_detection(*interruption.incident);
}

void JobActor::roll_back_to(double step) {
  if (step >= steps_) return;
  outcome_.parts[RunPart::lost_work] += phase_->step * (steps_ - step);
  steps_ = step;
  mark();
}

/// The time without nodes is in no part and no window, and a restart that was under way is void.
void JobActor::queue_again() {
  const Seconds placed = feed_.queue_again(std::exchange(is_past_time_limit_, false));
  phase_start_ += placed - std::exchange(now_, placed);
  phase_end_ = std::min(feed_.end, phase_start_ + phase_->window);
  is_out_of_time_ = now_ >= phase_end_;
  nodes_missing_ = generators_missing_ = 0;
  downtime_.launch = now_;
}

/// A fault during a restart starts its own, and the job runs once both are over. Those at one instant share
/// one.
void JobActor::start_restart() {
  const Restart restart = std::exchange(owed_, {});
  const Seconds attended = std::max({now_, downtime_.upkeep, downtime_.fix, downtime_.response});
  downtime_.queue = std::max(downtime_.queue, attended + restart.queue);
  downtime_.launch = std::max(downtime_.launch, downtime_.queue + restart.launch);
  allocated_ = downtime_.queue;
  if (std::exchange(restart_began_, now_) != now_) outcome_.restarts += restart.attempts;
}

std::pair<RunPart, Seconds> JobActor::Downtime::stage_at(Seconds now, Seconds running) const {
  if (now < upkeep) return {RunPart::upkeep, upkeep};
  if (now < fix) return {RunPart::bugs_and_changes, fix};
  if (now < response) return {RunPart::restart, response};
  if (now < queue) return {RunPart::queued, queue};
  return {RunPart::restart, running};
}

/// Returns the incident that gets in its way, if one does.
std::optional<Incident> JobActor::await_restart(Seconds load) {
  const Seconds running = downtime_.launch + load;
  while (true) {
    const auto [part, until] = downtime_.stage_at(now_, running);
    const std::optional<Incident> incident = pass_time(part, until);
    if (incident ? stops_job(*incident) : is_out_of_time_ || until == running) return incident;
  }
}

void JobActor::recover() {
  while (!is_out_of_time_) {
    const SavedCopies::Copy copy = copies_.newest_surviving();
    roll_back_to(copy.step);
    // People are called at once, and work while the job waits for nodes.
    downtime_.response = std::max(downtime_.response, now_ + std::exchange(owed_.response, Seconds()));
    downtime_.fix = std::max(downtime_.fix, now_ + std::exchange(owed_.fix, Seconds()));
    if (feed_.is_shared && is_past_time_limit_ && units_available() > 0 && feed_.keeps_nodes())
      is_past_time_limit_ = false;
    if (feed_.is_shared && (units_available() == 0 || is_past_time_limit_)) {
      queue_again();
      continue;
    }
    const bool waits = units_available() == 0;
    if (!waits) start_restart();
    const std::optional<Incident> incident = waits ? pass_time(RunPart::waiting_for_nodes, forever)
                                                   : await_restart(phase_->saves[copy.store].load);
    if (incident) {
      if (stops_job(*incident)) suffer(*incident);
    } else if (!is_out_of_time_) {
      units_running_ = units_available();
      restarting_.rejoin_by(forever);
      pace_.end_pauses();
      ++(copy.exists ? outcome_.restores[copy.store] : outcome_.restores_from_nothing);
      is_down_ = false;
      return copies_.restored();
    }
  }
}

}  // namespace trainsim
