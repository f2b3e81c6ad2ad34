#include "sim/cluster/plain_jobs.hpp"

namespace trainsim {

PlainJobs::PlainJobs(const ClusterSetup& setup, engine::Clock& clock, SchedulerActor& scheduler,
                     GpuTime& gpu_time, int trial)
    : setup_(setup),
      operator_(setup.faults.operator_of(trial)),
      clock_(clock),
      scheduler_(scheduler),
      gpu_time_(gpu_time) {
  clock.spawn("plain jobs", alarm_, [this] { live(); });
}

void PlainJobs::live() {
  while (!clock_.is_over() || !ends_.empty()) {
    if (ends_.empty() || (ends_.begin()->first > clock_.now() && !clock_.is_over())) {
      clock_.sleep_until(alarm_, ends_.empty() ? forever : ends_.begin()->first);
      continue;
    }
    ClusterJob& job = scheduler_.job(ends_.begin()->second);
    const Ending ending = end_of(job) > clock_.now()                 ? Ending::running
                          : needed_by(job) > job.request->time_limit ? Ending::timeout
                                                                     : Ending::completed;
    stop(job, ending == Ending::timeout ? Kept::saved : Kept::all);
    job.tally.timed_out = ending == Ending::timeout ? 1 : 0;
    finish(job, ending);
  }
}

PlainJobs::Past PlainJobs::past_of(const ClusterJob& job) const {
  const auto found = pasts_.find(job.number());
  return found == pasts_.end() ? Past() : found->second;
}

/// A job that starts from nothing has its start in its duration.
Seconds PlainJobs::restart_of(const ClusterJob& job) const {
  const Past past = past_of(job);
  const Seconds unattended = std::max(Seconds(), past.attended - job.attempt_start);
  if (past.done == Seconds()) return unattended;
  const Recovery& recovery = setup_.faults.recovery;
  const Seconds launch = recovery.restart
                             ? recovery.restart->mean()
                             : usual_restart_time(static_cast<int>(std::ceil(job.request->gpus))) *
                                   operator_.factor[Practice::restart];
  return unattended + launch / recovery.restart_success + recovery.load.value_or(Seconds());
}

void PlainJobs::start(ClusterJob& job) {
  clock_.wake(alarm_, ends_.emplace(end_of(job), job.number()).first->first);
}

void PlainJobs::stop(ClusterJob& job, Kept kept) {
  ends_.erase({end_of(job), job.number()});
  const Seconds ran = clock_.now() - job.attempt_start;
  const Seconds worked = std::max(Seconds(), ran - restart_of(job)) * uptime();
  const Seconds save_every = setup_.cluster->entries[job.arrival.entry].save_every;
  const Seconds lost(kept == Kept::all ? 0 : std::fmod(worked.value(), save_every.value()));
  const double gpus = job.request->gpus;
  gpu_time_[GpuUse::productive] += (worked - lost) * gpus;
  gpu_time_[GpuUse::lost] += lost * gpus;
  gpu_time_[GpuUse::restarting] += (ran - worked) * gpus;
  gpu_time_[GpuUse::reserved] += ran * (setup_.kinds[job.kind].ask.gpus() - gpus);
  if (worked == lost) return;
  pasts_[job.number()] = {.done = past_of(job).done + worked - lost};
  if (job.request->time_limit == forever) job.waiting.estimate = needed_by(job);
}

void PlainJobs::finish(ClusterJob& job, Ending ending) {
  pasts_.erase(job.number());
  scheduler_.vacate(job, ending);
  scheduler_.retire(job);
}

/// Its speed is given, so only what stops it counts.
void PlainJobs::suffer(ClusterJob& job, const Incident& incident, int /*node*/) {
  const Cause& cause = setup_.faults.causes[incident.cause];
  const bool is_drain = incident.kind == Incident::Kind::drain;
  if (!is_drain &&
      (incident.kind == Incident::Kind::news || cause.effect->only_slows || cause.effect->passes()))
    return;
  const bool can_save = setup_.cluster->entries[job.arrival.entry].save_every != forever &&
                        (is_drain || (cause.effect->is_planned && cause.notice > Seconds()));
  stop(job, can_save ? Kept::all : Kept::saved);
  if (++pasts_[job.number()].fruitless >= most_fruitless_attempts) {
    job.tally.given_up = 1;
    return finish(job, Ending::failed);
  }
  if (!is_drain) {
    const Recovery& recovery = setup_.faults.recovery;
    Seconds& attended = pasts_[job.number()].attended;
    attended =
        std::max(attended, clock_.now() + recovery.time_to_detect(cause) + recovery.mean_response(cause));
  }
  scheduler_.vacate(job, Ending::failed);
  scheduler_.requeue(job);
}

}  // namespace trainsim
