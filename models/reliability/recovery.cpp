#include "models/reliability/recovery.hpp"

namespace trainsim {
namespace {

/// A straggler is drained by the same people who would answer a crash, but while the job runs.
bool waits_for_people(const Cause& cause) { return is_fault(cause) && !cause.effect->only_slows; }

}  // namespace

void Recovery::settle_upkeep(const std::vector<Cause>& causes, Remarks& remarks) {
  if (has_built_in_upkeep && std::ranges::any_of(causes, &Cause::needs_fix)) upkeep = {};
  if (mtbf_of(causes) == forever && std::exchange(upkeep, {}) > Seconds() && !has_built_in_upkeep)
    remarks.warn(Concern::no_effect, "recovery.upkeep",
                 "recovery.upkeep has no effect: with no failures, nothing stops the job.");
}

void Restart::cover(const Restart& other) {
  fix = std::max(fix, other.fix);
  response = std::max(response, other.response);
  queue = std::max(queue, other.queue);
  launch = std::max(launch, other.launch);
  attempts = std::max(attempts, other.attempts);
}

Recovery Recovery::with_usual_times(int gpus) const {
  Recovery filled = *this;
  filled.restart = restart.value_or(Delay{usual_restart_time(gpus)});
  filled.fix = fix.value_or(usual_fix_time());
  return filled;
}

Seconds Recovery::time_to_detect(const Cause& cause) const {
  return cause.detect.value_or(cause.effect->usual_detection(*this));
}

Seconds Recovery::mean_response(const Cause& cause) const {
  return waits_for_people(cause) ? response.mean() : Seconds();
}

RepairTime Recovery::repair_of(const Cause& cause) const {
  return cause.repair.value_or(cause.per == Scope::job ? RepairTime{Seconds()} : repair);
}

bool Recovery::takes_nodes(const Cause& cause) const {
  return !cause.lacking && !cause.effect->stalls && repair_of(cause).takes_nodes();
}

bool Recovery::heals(const Cause& cause) const {
  return policy == ShortagePolicy::heal && cause.per != Scope::job && !cause.effect->corrupts &&
         !cause.rollback && !cause.needs_fix;
}

Restart Recovery::draw_restart(const Cause* cause, bool queues, std::uint64_t luck) const {
  const Delay& each = cause != nullptr && cause->restart ? *cause->restart : *restart;
  Restart drawn;
  RandomStream random(luck);
  do {
    drawn.launch += each.draw(random);
    ++drawn.attempts;
  } while (restart_success < 1 && random.uniform() >= restart_success);
  if (queues) drawn.queue = queue_wait.draw(random);
  if (cause != nullptr && waits_for_people(*cause)) drawn.response = response.draw(random);
  if (cause != nullptr && cause->needs_fix) drawn.fix = std::min(longest_fix, fix->draw(random));
  return drawn;
}

Seconds Recovery::mean_downtime(const Cause& cause) const {
  if (cause.effect->passes()) return cause.effect->stalls ? *cause.duration : Seconds();

  return cause.restart.value_or(*restart).mean() / restart_success +
         (takes_nodes(cause) ? queue_wait.mean() : Seconds()) + mean_response(cause) +
         (cause.needs_fix ? mean_fix() : Seconds());
}

double Recovery::mean_nodes_down(const std::vector<Cause>& causes, const Operator& runner) const {
  double down = 0;
  for (const Cause& cause : causes) {
    if (cause.per <= Scope::node && takes_nodes(cause))
      down += repair_of(cause).expected() / cause.mtbf_under(runner);
  }
  return down;
}

Seconds usual_restart_time(int gpus) { return 0.6 * Seconds(454) * std::pow(gpus / 2048.0, 0.25); }

Delay usual_fix_time() { return Delay::with_p95(5 * hour, 20 * hour); }

}  // namespace trainsim
