#include "sim/run/job_actor.hpp"

#include <bit>

#include "models/input_error.hpp"
#include "models/show.hpp"
#include "sim/run/trials.hpp"

namespace trainsim {
namespace {

constexpr std::int64_t events_between_checks = 1 << 14;
constexpr std::size_t most_progress_points = 6000;

SavedCopies no_copies(const FaultSetup& faults, const PhaseSetup& phase) {
  return {faults.fleet, phase.saves,
          std::ranges::any_of(faults.causes, [](const Cause& cause) { return cause.rollback.has_value(); })};
}

const char* cure_for(RunPart part) {
  switch (part) {
    case RunPart::waiting_for_nodes:
      return "It mostly waits for nodes: raise recovery.spares, or shorten recovery.repair.";
    case RunPart::evaluation:
      return "It mostly evaluates, and is interrupted there: shorten training.evaluation.takes.";
    case RunPart::queued:
      return "It mostly queues: shorten recovery.queue_wait, or lengthen recovery.time_limit.";
    case RunPart::stalled:
      return "It is mostly stalled: shorten the stalls or recovery.regroup, or lower their rate.";
    case RunPart::bugs_and_changes:
      return "It mostly stands still for bugs and changes: shorten recovery.fix, or lower their rate.";
    case RunPart::restart:
      return "It mostly restarts: shorten recovery.restart or recovery.response, or lower the failure rate.";
    default: return "Shorten checkpoint.interval or a cause's rollback, or lower the failure rate.";
  }
}

}  // namespace

JobActor::JobActor(const FaultSetup& faults, const JobSetup& typical, const Operator& runner,
                   IncidentFeed& feed, std::uint64_t trial)
    : faults_(faults),
      setup_(operated_by(typical, runner)),
      keeps_progress_(trial == 0),
      luck_(mix(mix(faults.seed, "recovery"), trial)),
      mtbf_(mtbf_of(faults.causes, [](const Cause& cause) { return !cause.effect->passes(); })),
      feed_(feed),
      now_(feed.start),
      phase_(setup_.phases.data()),
      units_running_(setup_.units),
      pace_(faults.failures->midday_slowdown),
      copies_(no_copies(faults, *phase_)),
      allocated_(now_),
      upkeep_ends_(setup_.recovery.upkeep > Seconds() ? week * RandomStream(luck_).uniform() : forever) {
  outcome_.by_cause.resize(faults.causes.size());
}

void JobActor::live() {
  for (const PhaseSetup& phase : setup_.phases) {
    if (!was_cut_short_) run_phase(phase);
  }
  finished_ = true;
  mark();
  outcome_.wall_time = now_ - feed_.start;
}

/// A later phase starts from a copy of its own.
void JobActor::run_phase(const PhaseSetup& phase) {
  if (std::exchange(phase_, &phase) != &phase) {
    copies_ = no_copies(faults_, phase);
    copies_.keep(Store::shared, 0, 0);
  }
  evaluated_up_to_ = 0;
  phase_start_ = now_;
  phase_end_ = std::min(feed_.end, now_ + phase.window);
  is_out_of_time_ = false;
  while (!is_out_of_time_) {
    if (is_down_) {
      recover();
    } else if (const auto interruption = train_until_interrupted()) {
      stop(*interruption);
    } else {
      break;
    }
  }
  was_cut_short_ = is_out_of_time_ && phase_start_ + phase.window > feed_.end;
  check_hope();
  outcome_.phases.push_back({now_ - phase_start_, steps_});
  outcome_.parts[RunPart::productive] += phase.step * steps_;
  outcome_.steps += std::exchange(steps_, 0);
}

void JobActor::mark(int cause) {
  if (keeps_progress_ && outcome_.progress.size() < most_progress_points)
    outcome_.progress.push_back({now_, outcome_.steps + steps_, cause});
}

Incident JobActor::take_incident() {
  const Incident incident = feed_.take();
  count_event();
  const int generators = generators_hit_by(incident);
  generators_missing_ =
      std::min(incident.nodes_missing,
               generators > 0 ? std::max(generators_missing_, incident.nodes_missing - nodes_missing_)
                              : generators_missing_);
  nodes_missing_ = incident.nodes_missing - generators_missing_;
  outcome_.spares_wanted = incident.spares_wanted;
  if (incident.kind != Incident::Kind::fault) return incident;
  const Cause& cause = cause_of(incident);
  ++outcome_.by_cause[incident.cause];
  if (cause.needs_fix) {
    ++outcome_.stops;
  } else {
    ++(is_fault(cause) ? outcome_.faults : outcome_.planned_stops);
  }
  outcome_.faults_on_lemons += incident.is_on_lemon ? 1 : 0;
  if (generators > 0) {
    lose_generators(incident, generators);
  } else if (cause.effect->stalls) {
    pace_.pause_until(now_ + incident.lasts, RunPart::stalled);
  } else if (incident.lasts > Seconds()) {
    pace_.slow_until(now_ + incident.lasts, setup_.speed_during[incident.cause]);
  }
  return incident;
}

void JobActor::count_event() {
  if (++events_ % events_between_checks == 0) check_hope();
}

void JobActor::check_hope() const {
  const Seconds spent = now_ - phase_start_;
  const double done = steps_ + steps_in_stretch_;
  if (phase_end_ != forever || spent * phase_->steps < longest_run * done) return;
  const auto parts = all_of<RunPart>();
  throw InputError(
      "the job can never finish: after {} days it has kept {} of {} steps, a pace that needs over 100 years. "
      "{}",
      std::llround(spent / day), std::llround(done), std::llround(phase_->steps),
      cure_for(std::ranges::max(parts, {}, [&](RunPart part) { return outcome_.parts[part]; })));
}

std::optional<Incident> JobActor::pass_time(RunPart part, Seconds deadline) {
  const Seconds arrival = feed_.next_by(std::min(deadline, phase_end_));
  const Seconds until = std::min({deadline, arrival, phase_end_});
  if (until == forever)
    throw InputError(
        "the job can never finish: it waits for nodes that never come back. Raise recovery.spares.");
  outcome_.parts[part] += until - std::exchange(now_, until);
  is_out_of_time_ = now_ == phase_end_;
  if (is_out_of_time_ || arrival > deadline) return std::nullopt;
  return take_incident();
}

bool JobActor::stops_job(const Incident& incident) const {
  if (incident.kind != Incident::Kind::fault) return incident.kind != Incident::Kind::news;
  const Effect& effect = *cause_of(incident).effect;
  return !effect.only_slows && !effect.passes() && generators_hit_by(incident) == 0;
}

int JobActor::generators_hit_by(const Incident& incident) const {
  if (setup_.generators.nodes == 0 || incident.kind != Incident::Kind::fault) return 0;
  const Cause& cause = cause_of(incident);
  if (cause.effect->only_slows || cause.effect->passes() || cause.per >= Scope::job) return 0;
  int hit = 0;
  bool spares_trainer = true;
  faults_.fleet.for_each_node(cause.per, incident.unit, [&](int node) {
    ++hit;
    spares_trainer = spares_trainer && node >= setup_.generators.first_node;
  });
  return spares_trainer ? hit : 0;
}

/// The step waits until the loss is noticed, and for those responses to be made again, on average half way
/// through. The other engines then do its work until it has restarted.
void JobActor::lose_generators(const Incident& incident, int nodes) {
  const Cause& cause = cause_of(incident);
  const Restart restart = restart_after(&incident, incident.takes_nodes);
  const bool is_silent = cause.effect->corrupts || cause.effect->is_planned;
  const Seconds noticed = now_ + (is_silent ? Seconds() : recovery().time_to_detect(cause));
  ++outcome_.heals;
  pace_.pause_until(noticed, RunPart::detection);
  pace_.pause_until(noticed + setup_.generators.stages[RlStage::generate] / 2, RunPart::lost_work);
  pace_.slow_until(noticed + restart.response + restart.queue + restart.launch,
                   setup_.generators.speed_without(nodes));
}

int JobActor::units_available() const {
  if (nodes_missing_ == 0) return setup_.units;
  if (recovery().policy == ShortagePolicy::wait) return 0;
  const int left = setup_.units - static_cast<int>(std::ceil(nodes_missing_ / setup_.nodes_per_unit - 1e-9));
  return left < setup_.fewest_units ? 0 : left;
}

/// Its luck goes with the moment of the incident, so that every design meets the same.
Restart JobActor::restart_after(const Incident* incident, bool queues) const {
  return recovery().draw_restart(
      incident != nullptr ? &cause_of(*incident) : nullptr, queues,
      luck_ ^ std::bit_cast<std::uint64_t>((incident != nullptr ? incident->time : now_).value()));
}

}  // namespace trainsim
