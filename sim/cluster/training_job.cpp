#include "sim/cluster/training_job.hpp"

namespace trainsim {
namespace {

FaultSetup of_whole_job(FaultSetup setup, const Failures& failures) {
  setup.failures = &failures;
  setup.spares = {Spares(), setup.fleet, 1};
  for (Cause& cause : setup.causes) cause.mtbf = cause.per == Scope::job ? cause.mtbf : forever;
  return setup;
}

GpuUse use_of(RunPart part) {
  switch (part) {
    case RunPart::productive:
    case RunPart::evaluation: return GpuUse::productive;
    case RunPart::checkpoint: return GpuUse::saving;
    case RunPart::restart:
    case RunPart::queued:
    case RunPart::bugs_and_changes:
    case RunPart::upkeep: return GpuUse::restarting;
    case RunPart::waiting_for_nodes: return GpuUse::down;
    default: return GpuUse::lost;
  }
}

}  // namespace

TrainingJob::OwnFaults::OwnFaults(const FaultSetup& all, const Operator& runner, std::uint64_t luck)
    : setup(of_whole_job(all, failures)),
      lemons({}, setup.causes, setup.recovery, setup.fleet.nodes()),
      stream(failures, setup.causes, setup.fleet, luck, 1, runner),
      pool(setup, lemons, luck) {}

Seconds TrainingJob::OwnFaults::next() {
  if (coming.empty()) {
    const Fault fault = stream.next();
    std::ranges::copy(pool.handle({&fault, 1}), std::back_inserter(coming));
  }
  return coming.front().time;
}

TrainingJob::TrainingJob(const ClusterSetup& setup, engine::Clock& clock, SchedulerActor& scheduler,
                         ClusterTrial& tally, ClusterJob& job, const Operator& runner, std::uint64_t luck,
                         std::function<void(TrainingJob&)> on_leaving)
    : cluster_(setup),
      setup_(*setup.entries[job.arrival.entry].training),
      clock_(clock),
      scheduler_(scheduler),
      tally_(tally),
      job_(&job),
      on_leaving_(std::move(on_leaving)),
      counted_until_(clock.now()) {
  is_shared = true;
  start = clock.now();
  end = setup.cluster->duration.value_or(forever);
  if (mtbf_of(setup_.faults.causes, [](const Cause& cause) { return cause.per == Scope::job; }) != forever)
    own_faults_.emplace(setup_.faults, runner, luck);
  clock.spawn("job", alarm_, [this, runner, luck] { live(runner, luck); });
}

void TrainingJob::live(const Operator& runner, std::uint64_t luck) {
  JobActor actor(setup_.faults, setup_.job, runner, *this, luck);
  actor.live();
  if (is_evicted_) queue_again(false);
  account(actor.outcome(), actor.dragged());
  if (job_->place != absent) {
    leave_seats();
    scheduler_.vacate(*job_, actor.was_cut_short() ? Ending::running : Ending::completed);
  }
  // One that is waiting at the end stays on the books until they close.
  if (!job_->is_in_line && !job_->left_seats) scheduler_.retire(*job_);
  job_ = nullptr;
}

void TrainingJob::account(const Trial& outcome, const PerEnum<Drag, Seconds>& dragged) {
  constexpr PerEnum<Drag, GpuUse> use_of_drag{{GpuUse::placement, GpuUse::neighbours, GpuUse::saving}};
  const double gpus = job_->request->gpus;
  const double held = cluster_.kinds[job_->kind].ask.gpus();
  const auto add = [&](GpuUse use, Seconds time) {
    tally_.gpu_time[use] += time * std::min(gpus, held);
    tally_.gpu_time[GpuUse::reserved] += time * std::max(0.0, held - gpus);
  };
  for (const RunPart part : all_of<RunPart>()) add(use_of(part), outcome.parts[part]);
  for (const Drag drag : all_of<Drag>()) add(use_of_drag[drag], dragged[drag]);
  job_->tally.lived = outcome.wall_time;
  job_->tally.productive = outcome.parts[RunPart::productive];
}

void TrainingJob::count_placed_time() {
  const Seconds passed = clock_.now() - std::exchange(counted_until_, clock_.now());
  if (!placed) return;
  job_->tally.placed += passed;
  job_->tally.placed_alone += passed * (1 + drags[Drag::placement]);
  job_->tally.placed_beside += passed * (1 + drags[Drag::placement] + drags[Drag::neighbours]);
}

void TrainingJob::leave_seats() {
  count_placed_time();
  on_leaving_(*this);
}

void TrainingJob::set_drags(const Drags& changed) {
  if (changed == drags) return;
  count_placed_time();
  drags = changed;
  hear({.kind = Incident::Kind::news});
}

void TrainingJob::hear(Incident incident) {
  incident.time = clock_.now();
  inbox_.push_back(incident);
  clock_.wake(alarm_);
}

void TrainingJob::resume() {
  counted_until_ = training_since = clock_.now();
  clock_.wake(alarm_);
}

void TrainingJob::evict() {
  leave_seats();
  if (job_->request->time_limit == forever)
    job_->waiting.estimate = std::max(hour, job_->arrival.duration - job_->tally.placed);
  if (!std::exchange(is_evicted_, true))
    hear({.kind = Incident::Kind::eviction,
          .takes_nodes = true,
          .cause = static_cast<int>(setup_.faults.causes.size()) - 1});
}

void TrainingJob::suffer(Incident incident, int node) {
  if (incident.kind == Incident::Kind::news) return hear(incident);
  const Cause& cause = setup_.faults.causes[incident.cause];
  const scheduling::Seats& seats = scheduler_.seats_of(*job_);
  const Fleet& fleet = setup_.faults.fleet;
  // The job knows its nodes by their place in rank order.
  const auto own =
      static_cast<int>((std::ranges::find(seats, node, &scheduling::Seat::node) - seats.begin()) *
                       fleet.nodes() / std::ssize(seats));
  incident.unit = cause.per <= Scope::node ? own : 0;
  for (int unit = 0; cause.per > Scope::node && unit < fleet.count(cause.per); ++unit)
    fleet.for_each_node(cause.per, unit,
                        [&](int member) { incident.unit = member == own ? unit : incident.unit; });
  if (incident.kind == Incident::Kind::drain || !(cause.effect->only_slows || cause.effect->passes())) {
    scheduler_.mend(*job_);
    training_since = clock_.now();
  }
  hear(incident);
}

Seconds TrainingJob::next_by(Seconds deadline) {
  while (inbox_.empty()) {
    const Seconds own = own_faults_ ? start + own_faults_->next() : forever;
    if (own <= clock_.now()) {
      const Incident incident = own_faults_->coming.front();
      own_faults_->coming.pop_front();
      if (own < training_since) continue;
      tally_.faults +=
          incident.kind == Incident::Kind::fault && is_fault(setup_.faults.causes[incident.cause]) ? 1 : 0;
      suffer(incident, scheduler_.seats_of(*job_).front().node);
    } else if (deadline <= clock_.now()) {
      return forever;
    } else if (clock_.is_over()) {
      throw InputError(Location{cluster_.cluster->name}.at("jobs." + setup_.scenario.name),
                       "the job can never finish: it needs over 100 years. Shorten it, or set "
                       "simulation.duration.");
    } else {
      clock_.sleep_until(alarm_, std::min(deadline, own));
    }
  }
  return inbox_.front().time;
}

Incident TrainingJob::take() {
  Incident incident = inbox_.front();
  inbox_.pop_front();
  incident.nodes_missing = is_evicted_ ? setup_.faults.fleet.nodes() : scheduler_.closed_nodes_of(*job_);
  return incident;
}

Seconds TrainingJob::queue_again(bool is_past_time_limit) {
  if (!is_evicted_) {
    if (!is_past_time_limit && scheduler_.mend(*job_)) return clock_.now();
    evict();
    scheduler_.vacate(*job_, is_past_time_limit ? Ending::timeout : Ending::failed);
    scheduler_.requeue(*job_, is_past_time_limit);
  }
  while (job_->place == absent && !clock_.is_over()) clock_.sleep_until(alarm_, forever);
  is_evicted_ = false;
  inbox_.clear();
  if (clock_.is_over()) end = clock_.now();
  return clock_.now();
}

}  // namespace trainsim
