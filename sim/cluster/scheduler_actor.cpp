#include "sim/cluster/scheduler_actor.hpp"

#include "models/scheduling/placements/placements.hpp"

namespace trainsim {

using scheduling::Seat;
using scheduling::Seats;

SchedulerActor::SchedulerActor(const ClusterSetup& setup, engine::Clock& clock, ClusterTrial& tally,
                               bool is_first, bool keeps_attempts)
    : setup_(setup),
      clock_(clock),
      tally_(tally),
      is_first_(is_first),
      keeps_attempts_(is_first && keeps_attempts),
      line_of_kind_(lines_of(setup.policy, setup.kinds)),
      board_{setup.cluster->queues, setup.kinds, scheduling::Floor(setup.floor)},
      ledger_(setup, tally, keeps_attempts_) {
  tally.entries.resize(setup.entries.size());
  tally.queues.resize(board_.queues.size());
  clock.spawn("scheduler", alarm_, [this] { live(); });
}

void SchedulerActor::live() {
  while (!clock_.is_over()) {
    changed();
    for (; !agenda_.empty() && agenda_.begin()->first <= clock_.now(); agenda_.erase(agenda_.begin())) {
      if (agenda_.begin()->second != absent) join_line(job(agenda_.begin()->second));
    }
    carry_out(decide(setup_.policy, board_));
    for (Runner* runner : runners_) runner->settle();
    ledger_.judge(board_, spares_in_use_ * setup_.floor.gpus_per_node);
    if (!expects_more_ && jobs_.empty() && !setup_.cluster->duration) clock_.end_now();
    clock_.sleep_until(alarm_, agenda_.empty() ? forever : agenda_.begin()->first);
  }
}

/// Call before any change of the board.
void SchedulerActor::changed() {
  ledger_.advance_to(clock_.now());
  if (setup_.policy.weights.fair_share > 0) fade_past_use();
  board_.now = clock_.now();
  clock_.wake(alarm_);
}

void SchedulerActor::fade_past_use() {
  // Slurm's PriorityDecayHalfLife.
  constexpr Seconds half_life = 7 * day;
  const double kept = std::exp2((board_.now - clock_.now()) / half_life);
  for (scheduling::QueueUse& use : board_.uses) use.past = std::lerp(use.held, use.past, kept);
}

void SchedulerActor::submit(const Arrival& arrival, Runner& runner) {
  changed();
  runners_.insert(&runner);
  const int index = request_of(*setup_.cluster, arrival);
  const JobRequest& request = setup_.cluster->entries[arrival.entry].requests()[index];
  const int kind = setup_.entries[arrival.entry].kinds[index];
  const scheduling::Waiting waiting{
      .job = numbered_++,
      .kind = kind,
      .priority = setup_.policy.orders_by_priority() ? setup_.kinds[kind].priority : 0,
      .rank = setup_.policy.order == scheduling::Order::duration ? arrival.duration : Seconds(),
      .since = arrival.submit,
      .estimate = request.time_limit != forever ? request.time_limit : arrival.duration};
  join_line(
      jobs_.try_emplace(waiting.job, ClusterJob{arrival, &request, &runner, kind, waiting}).first->second);
}

void SchedulerActor::expect_no_more() {
  changed();
  expects_more_ = false;
}

void SchedulerActor::join_line(ClusterJob& job) {
  stop_waiting(job);
  job.is_in_line = true;
  job.waiting.since = clock_.now();
  job.meter_at_joining = ledger_.meter_of(line_of_kind_[job.kind]);
  board_.lines[line_of_kind_[job.kind]].insert(job.waiting);
  count_pending(board_.uses, board_.queues, setup_.kinds[job.kind], 1);
}

void SchedulerActor::leave_line(ClusterJob& job) {
  const auto line = board_.lines.find(line_of_kind_[job.kind]);
  line->second.erase(job.waiting);
  if (line->second.empty()) board_.lines.erase(line);
  count_pending(board_.uses, board_.queues, setup_.kinds[job.kind], -1);
  for (const WaitCause cause : all_of<WaitCause>())
    job.tally.waits[cause] += ledger_.meter_of(line_of_kind_[job.kind])[cause] - job.meter_at_joining[cause];
  if (job.attempts == 0) job.tally.first_wait = clock_.now() - job.arrival.submit;
}

void SchedulerActor::stop_waiting(ClusterJob& job) {
  if (const auto since = std::exchange(job.left_seats, std::nullopt))
    job.tally.waits[WaitCause::requeue] += clock_.now() - *since;
  if (std::exchange(job.is_in_line, false)) leave_line(job);
}

void SchedulerActor::seat(ClusterJob& job, Seats seats) {
  stop_waiting(job);
  std::ranges::stable_sort(seats, {}, [](const Seat& each) { return std::pair(-each.gpus, each.node); });
  board_.floor.take(seats);
  count_held(board_.uses, board_.queues, setup_.kinds[job.kind], 1);
  job.place = static_cast<int>(board_.running.size());
  job.attempt_start = clock_.now();
  job.tally.started = 1;
  board_.running.push_back(
      {job.number(), job.kind, std::move(seats), clock_.now(), clock_.now() + job.waiting.estimate});
  if (setup_.policy.min_runtime > Seconds())
    agenda_.emplace(clock_.now() + setup_.policy.min_runtime, absent);
}

void SchedulerActor::carry_out(scheduling::Decisions decisions) {
  for (auto& [number, seats] : decisions.reseated) {
    ClusterJob& victim = job(number);
    Seats& held = board_.running[victim.place].seats;
    if (nodes_of(seats) == nodes_of(held)) {
      board_.floor.release(held);
      continue;
    }
    victim.runner->evict(victim);
    vacate(victim, Ending::preempted);
    if (seats.empty()) requeue(victim);
    if (!seats.empty()) decisions.started[number] = std::move(seats);
    seats = {};
  }
  // A job that lands on its own nodes is left running.
  for (auto& [number, seats] : decisions.reseated) {
    if (!seats.empty()) board_.floor.take(board_.running[job(number).place].seats = std::move(seats));
  }
  for (auto& [number, seats] : decisions.started) {
    ClusterJob& started = job(number);
    seat(started, std::move(seats));
    started.runner->start(started);
  }
}

void SchedulerActor::record_attempt(ClusterJob& job, Ending ending) {
  const Seconds start = std::exchange(job.attempt_start, clock_.now());
  const double gpus = setup_.kinds[job.kind].ask.gpus();
  ++job.attempts;
  job.tally.held += (clock_.now() - start) * gpus;
  job.tally.preemptions += ending == Ending::preempted ? 1 : 0;
  job.tally.interruptions += ending == Ending::failed ? 1 : 0;
  if (!keeps_attempts_) return;
  std::vector<int> nodes = nodes_of(seats_of(job));
  for (int& node : nodes) node = setup_.cluster->platform->fabric.gpus[setup_.first_gpus[node]].node;
  tally_.attempts.push_back({job.arrival.entry, job.arrival.index, job.attempts, job.arrival.submit, start,
                             clock_.now(), ending, std::move(nodes), gpus});
}

void SchedulerActor::vacate(ClusterJob& job, Ending ending) {
  changed();
  record_attempt(job, ending);
  if (ending == Ending::completed) {
    job.tally.completed = 1;
    job.tally.completion = clock_.now() - job.arrival.submit;
  }
  board_.floor.release(seats_of(job));
  count_held(board_.uses, board_.queues, setup_.kinds[job.kind], -1);
  std::swap(board_.running[job.place], board_.running.back());
  this->job(board_.running[job.place].job).place = job.place;
  board_.running.pop_back();
  job.place = absent;
}

void SchedulerActor::requeue(ClusterJob& job, bool is_anew) {
  if (is_anew) job.waiting.turn = numbered_++;
  job.left_seats = clock_.now();
  agenda_.emplace(clock_.now() + (is_anew ? Seconds() : setup_.policy.requeue_delay), job.number());
}

void SchedulerActor::retire(ClusterJob& job) {
  changed();
  job.tally.still_waiting = job.is_in_line || job.left_seats ? 1 : 0;
  stop_waiting(job);
  tally_.entries[job.arrival.entry].add(job.tally);
  tally_.queues[setup_.kinds[job.kind].queue].add(job.tally);
  const std::size_t size = size_class(job.request->gpus);
  tally_.sizes.resize(std::max(tally_.sizes.size(), size + 1));
  tally_.sizes[size].add(job.tally);
  if (is_first_) tally_.waits.push_back({job.arrival.entry, job.arrival.index, job.tally.waits.sum()});
  jobs_.erase(job.number());
}

void SchedulerActor::close_books() {
  changed();
  tally_.span = clock_.now();
  std::vector<int> left;
  for (const auto& [number, waiting] : jobs_) left.push_back(number);
  std::ranges::sort(left);
  for (const int number : left) retire(job(number));
}

int SchedulerActor::closed_nodes_of(const ClusterJob& job) const {
  return static_cast<int>(std::ranges::count_if(
      seats_of(job), [&](const Seat& each) { return !board_.floor.is_open(each.node); }));
}

void SchedulerActor::set_open(int node, bool is_open) {
  changed();
  board_.floor.set_open(node, is_open);
}

void SchedulerActor::set_spares_in_use(int nodes) {
  if (nodes == spares_in_use_) return;
  changed();
  spares_in_use_ = nodes;
}

bool SchedulerActor::renew(ClusterJob& job) {
  if (!board_.lines.empty()) return false;
  scheduling::Floor vacated = board_.floor;
  vacated.release(seats_of(job));
  if (setup_.policy.seating.fits(vacated, setup_.kinds[job.kind].ask)) return false;
  changed();
  record_attempt(job, Ending::timeout);
  board_.running[job.place].expected_end = clock_.now() + job.waiting.estimate;
  return true;
}

bool SchedulerActor::mend(ClusterJob& job) {
  using scheduling::Level;
  const scheduling::Ask& ask = setup_.kinds[job.kind].ask;
  const Level near = ask.segment > 1
                         ? std::min(ask.within, setup_.floor.has_racks() ? Level::domain : Level::leaf)
                         : ask.within;
  Seats mended = seats_of(job);
  Seats stand_ins;
  bool has_all = true;
  for (Seat& each : mended) {
    if (board_.floor.is_open(each.node)) continue;
    std::vector<int> nearby = setup_.floor.nodes_in[near][setup_.floor.group_of[near][each.node]];
    if (ask.is_apart)
      std::erase_if(nearby, [&](int node) { return std::ranges::count(mended, node, &Seat::node) > 0; });
    const std::vector<int> found =
        scheduling::choose_fullest({board_.floor, nearby, static_cast<int>(each.gpus), 1, 1});
    has_all = has_all && !found.empty();
    if (!has_all) break;
    each.node = found.front();
    board_.floor.take(stand_ins.emplace_back(each));
  }
  board_.floor.release(stand_ins);
  if (!has_all) return false;
  changed();
  record_attempt(job, Ending::failed);
  board_.floor.release(seats_of(job));
  board_.floor.take(board_.running[job.place].seats = std::move(mended));
  return true;
}

}  // namespace trainsim
