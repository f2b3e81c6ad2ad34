#include "sim/cluster/ledger.hpp"

namespace trainsim {

Ledger::Ledger(const ClusterSetup& setup, ClusterTrial& tally, bool samples_queues)
    : setup_(setup),
      tally_(tally),
      meters_(setup.kinds.size()),
      next_sample_(samples_queues ? Seconds() : forever) {}

void Ledger::advance_to(Seconds now) {
  const Seconds passed = now - std::exchange(now_, now);
  if (passed == Seconds()) return;
  for (const GpuUse use : all_of<GpuUse>()) tally_.gpu_time[use] += passed * unheld_[use];
  for (const auto& [line, cause] : lines_) meters_[line][cause] += passed;
}

WaitCause Ledger::cause_for(scheduling::Board& board, const scheduling::JobKind& kind) const {
  if (queue_in_the_way(setup_.policy, board.queues, board.uses, kind) != absent) return WaitCause::quota;
  if (kind.ask.gpus() > board.floor.free_gpus() + scheduling::crumb) return WaitCause::capacity;
  return setup_.policy.seating.fits(board.floor, kind.ask) ? WaitCause::priority : WaitCause::fragmentation;
}

void Ledger::judge(scheduling::Board& board, int spare_gpus_in_use) {
  PerEnum<WaitCause, bool> is_felt;
  lines_.clear();
  for (const auto& [line, jobs] : board.lines)
    is_felt[lines_.emplace_back(line, cause_for(board, board.kinds[line])).second] = true;
  const bool is_held_back =
      is_felt[WaitCause::priority] ||
      (is_felt[WaitCause::capacity] && (setup_.policy.blocking || setup_.policy.backfill));
  unheld_ = {};
  unheld_[is_felt[WaitCause::fragmentation] ? GpuUse::fragmented
          : is_held_back                    ? GpuUse::reserved
                                            : GpuUse::idle] = std::max(0.0, board.floor.free_gpus());
  unheld_[GpuUse::down] = std::max(0.0, board.floor.closed_gpus()) + spare_gpus_in_use;
  unheld_[GpuUse::spare] = setup_.spare_gpus - spare_gpus_in_use;
  if (now_ >= next_sample_) sample(board);
}

/// The length may not be known, so every other sample goes whenever there are too many.
void Ledger::sample(const scheduling::Board& board) {
  constexpr std::size_t most_samples = 600;
  std::vector<QueueSample>& samples = tally_.samples;
  QueueSample& added = samples.emplace_back(
      QueueSample{now_,
                  {},
                  attainable_shares(board.queues, board.children, board.uses,
                                    setup_.gpus - setup_.spare_gpus - unheld_[GpuUse::down])});
  for (const scheduling::QueueUse& use : board.uses) added.held.push_back(use.held);
  if (samples.size() == most_samples) {
    for (std::size_t kept = 1; kept < most_samples / 2; ++kept) samples[kept] = std::move(samples[2 * kept]);
    samples.resize(most_samples / 2);
    between_samples_ = now_ * 2 / most_samples;
  }
  next_sample_ = now_ + between_samples_;
}

}  // namespace trainsim
