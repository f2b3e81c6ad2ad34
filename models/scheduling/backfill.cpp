#include <boost/dynamic_bitset.hpp>
#include <deque>
#include <utility>

#include "models/scheduling/cycle.hpp"

namespace trainsim::scheduling {
namespace {

using NodeSet = boost::dynamic_bitset<>;

constexpr Seconds first_window{30};
/// A job that has outrun its estimate is taken to end this soon.
constexpr Seconds overdue{1};

/// When nodes come free, and which are promised to whom.
class Reservations {
 public:
  explicit Reservations(Cycle& cycle)
      : cycle_(cycle), now_(cycle.board.now), slots_{{now_, NodeSet(cycle.floor.map().nodes())}} {}

  /// Seats the job if it would end before anyone else's turn on its nodes.
  Seats start_now(const Pending& job) {
    Seats seats = seats_in(cycle_.floor, job, 0);
    cycle_.floor.take(seats);
    for (Batch& batch : batches_) {
      if (batch.time >= now_ + job.waiting->estimate) break;
      batch.floor.take(seats);
      batch.roomy.clear();
    }
    return seats;
  }
  bool could_start_now(const Pending& job) { return !seats_in(cycle_.floor, job, 0).empty(); }

  /// The first slot before `until` in which the job fits, and its seats there.
  std::pair<std::size_t, Seats> earliest(const Pending& job, Seconds until) {
    if (batches_.empty()) release_in_batches();
    const Ask& ask = cycle_.kind(job.kind).ask;
    const int each = static_cast<int>(std::ceil(ask.each));
    const int fewest_nodes =
        static_cast<int>(std::ceil(ask.parts / std::floor(cycle_.floor.map().gpus_per_node / ask.each)));
    auto batch = batches_.begin();
    for (std::size_t slot = 1; slot < slots_.size() && slots_[slot].from < until; ++slot) {
      while (batch + 1 != batches_.end() && batch[1].time <= slots_[slot].from) ++batch;
      if (batch->floor.free_gpus() + crumb < ask.gpus()) continue;
      usable_ = batch->with_room(each);
      for (std::size_t later = slot;
           later < slots_.size() && slots_[later].from < slots_[slot].from + job.waiting->estimate; ++later)
        usable_ -= slots_[later].reserved;
      if (std::cmp_less(usable_.count(), fewest_nodes)) continue;
      if (Seats seats = seats_in(batch->floor, job, slot); !seats.empty()) return {slot, std::move(seats)};
    }
    return {};
  }

  /// Whole nodes, even for a job of one GPU.
  void reserve(const Pending& job) {
    const auto [first, seats] = earliest(job, forever);
    if (seats.empty()) return;
    const std::size_t end = split_at(slots_[first].from + std::max(overdue, job.waiting->estimate));
    for (std::size_t slot = first; slot < end; ++slot) {
      for (const Seat& seat : seats) slots_[slot].reserved.set(seat.node);
    }
  }

 private:
  struct Slot {
    Seconds from;
    NodeSet reserved;
  };
  struct Batch {
    Seconds time;
    Floor floor;
    std::map<int, NodeSet> roomy{};

    const NodeSet& with_room(int gpus) {
      const auto [entry, is_new] = roomy.try_emplace(gpus, floor.map().nodes());
      for (int node = 0; is_new && node < floor.map().nodes(); ++node)
        entry->second[node] = floor.free(node) >= gpus;
      return entry->second;
    }
  };

  std::size_t split_at(Seconds time) {
    const auto after = std::ranges::lower_bound(slots_, time, {}, &Slot::from);
    const auto index = static_cast<std::size_t>(after - slots_.begin());
    if (after == slots_.end() || after->from != time) slots_.insert(after, Slot{time, after[-1].reserved});
    return index;
  }

  Seats seats_in(const Floor& floor, const Pending& job, std::size_t slot) {
    const Seconds end = slots_[slot].from + job.waiting->estimate;
    NodeSet reserved = slots_[slot].reserved;
    for (; slot < slots_.size() && slots_[slot].from < end; ++slot) reserved |= slots_[slot].reserved;
    Floor open = floor;
    for (auto node = reserved.find_first(); node != NodeSet::npos; node = reserved.find_next(node))
      open.set_open(static_cast<int>(node), false);
    return cycle_.policy.seating.seat(open, cycle_.kind(job.kind).ask);
  }

  /// As Slurm does, it frees the running jobs over windows that double, each at the last end in it.
  void release_in_batches() {
    std::vector<std::pair<const Seats*, Seconds>> ends = cycle_.started;
    for (const Running& job : cycle_.board.running)
      ends.emplace_back(&cycle_.seats_of(job), job.expected_end);

    Seconds first = forever;
    for (auto& [seats, end] : ends) first = std::min(first, end = std::max(end, now_ + overdue));
    const Seconds origin = first_window * (std::floor(first / first_window) + 1);
    std::map<int, std::vector<std::size_t>> in_window;
    for (std::size_t job = 0; job < ends.size(); ++job) {
      const double windows = (ends[job].second - origin) / first_window;
      in_window[windows < 1 ? 0 : 1 + std::ilogb(windows)].push_back(job);
    }
    batches_.push_back({now_, cycle_.floor});
    for (const auto& [window, jobs] : in_window) {
      Batch batch{now_, batches_.back().floor};
      for (const std::size_t job : jobs) {
        batch.floor.release(*ends[job].first);
        batch.time = std::max(batch.time, ends[job].second);
      }
      split_at(batch.time);
      batches_.push_back(std::move(batch));
    }
  }

  Cycle& cycle_;
  Seconds now_;
  std::vector<Slot> slots_;
  std::vector<Batch> batches_;
  NodeSet usable_;
};

}  // namespace

/// Every job that cannot start gets a reservation, in its turn. But reservations are made only when a job
/// behind them could start, and only as far as they could stand in its way.
void backfill(Cycle& cycle, Lineup& lineup, const Pending& first) {
  // For each line: the shortest estimate that is known not to start now.
  std::map<int, Seconds> too_long;
  for (const auto& [line, jobs] : cycle.board.lines) {
    if (cycle.policy.seating.fits(cycle.floor, cycle.kind(line).ask)) too_long[line] = forever;
  }
  Reservations reservations(cycle);
  std::deque<Pending> ahead{first};
  const auto is_clear = [&](const Pending& job) {
    const Seconds end = cycle.board.now + job.waiting->estimate;
    std::map<int, Seconds> too_late;
    std::size_t harmless = 0;
    if (!reservations.could_start_now(job)) return false;
    while (harmless < ahead.size()) {
      const Pending other = ahead[harmless++];
      Seconds& known = too_late.try_emplace(other.line, forever).first->second;
      if (other.waiting->estimate >= known) continue;
      if (reservations.earliest(other, end).second.empty()) {
        known = other.waiting->estimate;
        continue;
      }
      for (; harmless > 0; --harmless, ahead.pop_front()) reservations.reserve(ahead.front());
      if (!reservations.could_start_now(job)) return false;
    }
    return true;
  };
  for (int depth = 1; depth < cycle.policy.backfill_depth && !too_long.empty(); ++depth) {
    const auto job = lineup.next();
    if (!job) return;
    const auto limit = too_long.find(job->line);
    if (!cycle.admits(cycle.kind(job->kind))) {
      lineup.skip_line();
    } else if (limit == too_long.end() || job->waiting->estimate >= limit->second) {
      ahead.push_back(*job);
    } else if (is_clear(*job)) {
      cycle.start(*job, reservations.start_now(*job));
      std::erase_if(too_long, [&](const auto& line) {
        return cycle.kind(line.first).ask.gpus() > cycle.floor.free_gpus() + crumb;
      });
    } else {
      limit->second = job->waiting->estimate;
      ahead.push_back(*job);
    }
  }
}

}  // namespace trainsim::scheduling
