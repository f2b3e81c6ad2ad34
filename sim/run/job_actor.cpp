#include "sim/run/job_actor.hpp"

#include <algorithm>
#include <numbers>
#include <optional>
#include <utility>

#include "models/input_error.hpp"

namespace trainsim {
namespace {

constexpr std::int64_t incidents_between_checks = 1 << 14;
constexpr std::size_t most_progress_points = 6000;

}  // namespace

JobActor::JobActor(const FaultPlan& faults, const JobPlan& plan, bool keep_progress)
    : faults_(faults),
      plan_(plan),
      keeps_progress_(keep_progress),
      mtbf_(mtbf_of(faults.causes, [](const Cause&) { return true; })),
      units_running_(plan.units),
      copies_(faults.fleet, plan.saves) {
  outcome_.by_cause.resize(faults.causes.size());
}

void JobActor::live() {
  while (!finished_) {
    const auto interruption = train_until_interrupted();
    if (!interruption) break;
    stop(*interruption);
    recover();
  }
  finished_ = true;
  check_hope();
  mark();
  outcome_.wall_time = now_;
  outcome_.steps = steps_;
  outcome_.parts[RunPart::productive] = plan_.step * steps_;
}

void JobActor::mark(int cause) {
  if (keeps_progress_ && outcome_.progress.size() < most_progress_points)
    outcome_.progress.push_back({now_, steps_, cause});
}

const Incident& JobActor::upcoming() {
  while (!reported_ || read_ == reported_->size()) {
    reported_ = mailbox_.get();
    read_ = 0;
  }
  return (*reported_)[read_];
}

Incident JobActor::take_incident() {
  const Incident incident = upcoming();
  ++read_;
  if (++incidents_seen_ % incidents_between_checks == 0) check_hope();
  nodes_missing_ = incident.nodes_missing;
  outcome_.most_nodes_down = std::max(outcome_.most_nodes_down, incident.nodes_down);
  if (incident.kind != Incident::Kind::fault) return incident;
  const Cause& cause = cause_of(incident);
  ++outcome_.by_cause[incident.cause];
  ++(is_unplanned(cause) ? outcome_.faults : outcome_.planned_stops);
  if (cause.effect->only_slows) {
    std::erase_if(stragglers_, [&](const Straggling& each) { return each.until <= now_; });
    stragglers_.push_back(
        {now_ + faults_.recovery.time_to_detect(cause), plan_.straggler_speed[incident.cause]});
  }
  return incident;
}

void JobActor::check_hope() const {
  if (plan_.window != forever || now_ * plan_.steps < longest_run * steps_) return;
  const bool mostly_waits = outcome_.parts[RunPart::waiting_for_nodes] > now_ / 2;
  throw InputError("the job can never finish: after " + std::to_string(std::llround(now_ / day)) +
                   " days it has kept " + std::to_string(std::llround(steps_)) + " of " +
                   std::to_string(std::llround(plan_.steps)) + " steps, a pace that needs over 100 years. " +
                   (mostly_waits
                        ? "It mostly waits for nodes: raise recovery.spares, or shorten recovery.repair."
                        : "Shorten checkpoint.interval or recovery.restart, or lower the failure rate."));
}

std::optional<Incident> JobActor::pass_time(RunPart part, Seconds deadline) {
  const Seconds arrival = upcoming().time;
  const Seconds until = std::min({deadline, arrival, plan_.window});
  if (until == forever)
    throw InputError(
        "the job can never finish: it waits for nodes that never come back. Raise recovery.spares.");
  outcome_.parts[part] += until - std::exchange(now_, until);
  finished_ = now_ == plan_.window;
  if (finished_ || arrival > deadline) return std::nullopt;
  return take_incident();
}

bool JobActor::stops_job(const Incident& incident) const {
  return incident.kind == Incident::Kind::drain ||
         (incident.kind == Incident::Kind::fault && !cause_of(incident).effect->only_slows);
}

int JobActor::units_available() const {
  if (nodes_missing_ == 0) return plan_.units;
  if (faults_.recovery.policy == ShortagePolicy::wait) return 0;
  const int left = plan_.units - static_cast<int>(std::ceil(nodes_missing_ / plan_.nodes_per_unit - 1e-9));
  return left < plan_.fewest_units ? 0 : left;
}

/// Against the healthy job, apart from the time of day.
double JobActor::speed() const {
  double slowest = 1;
  for (const Straggling& each : stragglers_) slowest = std::min(slowest, each.until > now_ ? each.speed : 1);
  const double kept = 1.0 * units_running_ / plan_.units;
  const double step_ratio =
      std::lerp(1.0, plan_.shrunk_step_ratio, std::min(1.0, (1 - kept) / (1 - plan_.shrunk_to)));
  // Where traffic dominates, fewer replicas can be faster. Goodput is against the healthy job, and stops at
  // that.
  return slowest * std::min(1.0, kept / step_ratio);
}

/// The time at full speed that this much wall time is worth. The daily slowdown is a cosine that peaks at
/// noon.
Seconds JobActor::work_between(Seconds from, Seconds to) const {
  Seconds work = to - from;
  if (const double depth = faults_.failures->midday_slowdown; depth > 0) {
    const auto phase = [](Seconds time) { return std::sin(2 * std::numbers::pi * (time / day)); };
    work -= depth / 2 * (work - day * (phase(to) - phase(from)) / (2 * std::numbers::pi));
  }
  return work * speed();
}

Seconds JobActor::time_to_do(Seconds work) const {
  Seconds time = work / speed();
  if (time == forever || faults_.failures->midday_slowdown == 0) return time;
  // Each round shrinks the error by the depth of the slowdown, which is at most a half.
  constexpr int rounds = 50;
  for (int round = 0; round < rounds; ++round) {
    const Seconds short_by = (work - work_between(now_, now_ + time)) / speed();
    time += short_by;
    if (short_by < microsecond) break;
  }
  return time;
}

/// Nodes rejoin at the next restart, unless waiting for it would lose more than stopping now.
bool JobActor::worth_growing() const {
  const SaveCycle& save = plan_.saves[Store::shared];
  const double gain = 1.0 * (units_available() - units_running_) / plan_.units;
  return gain > 0 && mtbf_ * gain > save.durable_after + plan_.restart + save.load;
}

Seconds JobActor::notice_of(const Incident& incident) const {
  if (incident.kind == Incident::Kind::drain) return forever;
  return cause_of(incident).effect->is_planned ? cause_of(incident).notice : Seconds(-1);
}

/// Saves under way get `grace` more to become durable.
void JobActor::keep_durable_copies(const Stretch& stretch, double first_step, Seconds worked, Seconds grace) {
  for (const Store tier : all_of<Store>()) {
    const double step = stretch.newest_copy(tier, worked, worked + grace);
    if (step > 0) copies_.store(tier, first_step + step);
  }
}

std::optional<JobActor::Interruption> JobActor::train_until_interrupted() {
  mark();
  const Stretch stretch(plan_.step, plan_.saves, copies_.behind(steps_));
  const double steps_left = plan_.steps - steps_;
  const Seconds needed = std::isinf(steps_left) ? forever : stretch.end_of(steps_left);
  Seconds worked;
  std::optional<Interruption> interruption;
  bool complete = false;
  while (!interruption && !finished_ && !complete) {
    // Its speed cannot change before the next incident: a straggler's end is one too.
    const Seconds start = now_;
    const Seconds reach = std::min(upcoming().time, plan_.window);
    const Seconds possible = reach == forever ? forever : work_between(now_, reach);
    complete = worked + possible >= needed;
    const Seconds work = complete ? needed - worked : possible;
    now_ = complete ? std::min(reach, now_ + time_to_do(work)) : reach;
    worked += work;
    if (speed() < 1 || !stragglers_.empty() || faults_.failures->midday_slowdown > 0)
      outcome_.parts[RunPart::slowdown] += now_ - start - work;
    finished_ = now_ == plan_.window;
    if (complete || finished_) break;
    const Incident incident = take_incident();
    if (stops_job(incident)) {
      interruption = {incident, notice_of(incident)};
    } else if (worth_growing()) {
      interruption = {std::nullopt, forever};
    }
  }
  const double done = complete ? steps_left : stretch.steps_done_by(worked);
  const Seconds saving = stretch.saving_by(worked);
  outcome_.parts[RunPart::checkpoint] += saving;
  outcome_.parts[RunPart::lost_work] +=
      complete ? Seconds() : std::max(Seconds(), worked - saving - plan_.step * done);
  if (interruption) {
    // A corrupt job runs on, so saves that began before the corruption still finish.
    const bool runs_on = interruption->incident && cause_of(*interruption->incident).effect->corrupts;
    keep_durable_copies(
        stretch, steps_, worked,
        runs_on ? faults_.recovery.time_to_detect(cause_of(*interruption->incident)) : Seconds());
  }
  steps_ += done;
  return interruption;
}

/// Shared storage if there is time, and otherwise a nearer tier that outlives the stop. Empty if none will
/// do.
std::optional<Store> JobActor::tier_to_save_to(const Interruption& interruption) const {
  if (interruption.notice >= plan_.saves[Store::shared].durable_after) return Store::shared;
  const Incident& incident = *interruption.incident;
  for (const Store tier : {Store::local, Store::memory}) {
    const SaveCycle& save = plan_.saves[tier];
    if (std::isfinite(save.every_steps) && interruption.notice >= save.durable_after &&
        copy_survives(tier, save.copies, cause_of(incident), incident.takes_nodes))
      return tier;
  }
  return std::nullopt;
}

/// The nodes that gave notice leave once the save is durable, or once a fault gets in its way.
void JobActor::save_before_stopping(Store tier, const std::optional<Incident>& reason) {
  std::vector<Incident> leaving;
  if (reason) leaving.push_back(*reason);
  const Seconds durable = now_ + plan_.saves[tier].durable_after;
  std::optional<Incident> incident;
  while ((incident = pass_time(RunPart::checkpoint, durable))) {
    if (!stops_job(*incident)) continue;
    if (notice_of(*incident) < durable - now_) break;
    leaving.push_back(*incident);
  }
  if (!incident) copies_.store(tier, steps_);
  for (const Incident& each : leaving) copies_.suffer(cause_of(each), each);
  if (incident) await_detection(*incident);
}

/// A crash ends a hang, but nothing except its own discovery ends a corruption.
void JobActor::await_detection(const Incident& first) {
  Seconds noticed = forever;
  const bool corrupt = cause_of(first).effect->corrupts;
  const auto suffer = [&](const Incident& incident) {
    const Cause& cause = cause_of(incident);
    copies_.suffer(cause, incident);
    if (cause.effect->corrupts != corrupt) return;
    noticed = std::min(noticed, incident.kind == Incident::Kind::drain
                                    ? now_
                                    : now_ + faults_.recovery.time_to_detect(cause));
  };
  if (corrupt) copies_.spoil_nearby();
  suffer(first);
  while (const auto incident = pass_time(corrupt ? RunPart::lost_work : RunPart::detection, noticed)) {
    if (stops_job(*incident)) suffer(*incident);
  }
  roll_back_to(copies_.newest_surviving().step);
}

void JobActor::stop(const Interruption& interruption) {
  mark(interruption.incident ? interruption.incident->cause : absent);
  if (const auto tier = tier_to_save_to(interruption))
    return save_before_stopping(*tier, interruption.incident);
  await_detection(*interruption.incident);
}

void JobActor::roll_back_to(double step) {
  if (step >= steps_) return;
  outcome_.parts[RunPart::lost_work] += plan_.step * (steps_ - step);
  steps_ = step;
  mark();
}

void JobActor::recover() {
  // Faults at one instant share a restart.
  Seconds counted_at(-1);
  while (!finished_) {
    units_running_ = units_available();
    const SavedCopies::Copy copy = copies_.newest_surviving();
    roll_back_to(copy.step);
    const bool waits = units_running_ == 0;
    if (!waits && std::exchange(counted_at, now_) != now_) ++outcome_.restarts;
    const Seconds running_at =
        waits ? forever : now_ + plan_.restart + plan_.saves[copy.tier.value_or(Store::shared)].load;

    std::optional<Incident> incident;
    do {
      incident = pass_time(waits ? RunPart::waiting_for_nodes : RunPart::restart, running_at);
    } while (incident && !waits && !stops_job(*incident));
    if (incident) {
      if (stops_job(*incident)) copies_.suffer(cause_of(*incident), *incident);
    } else if (!finished_) {
      units_running_ = units_available();
      ++(copy.tier ? outcome_.restores[*copy.tier] : outcome_.restores_from_nothing);
      return copies_.restored();
    }
  }
}

}  // namespace trainsim
