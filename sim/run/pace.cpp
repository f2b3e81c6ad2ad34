#include "sim/run/pace.hpp"

#include <numbers>

namespace trainsim {

void Pace::add(const Hindrance& added) {
  const auto like = std::ranges::find_if(hindrances_, [&](const Hindrance& each) {
    return each.speed == added.speed && each.part == added.part;
  });
  if (like == hindrances_.end()) return hindrances_.push_back(added);
  like->until = std::max(like->until, added.until);
}

void Pace::slow_until(Seconds until, double speed) {
  if (speed < 1) add({until, speed, speed > 0 ? RunPart::slowdown : RunPart::waiting_for_nodes});
}

void Pace::pause_until(Seconds until, RunPart part) { add({until, 0, part}); }

void Pace::end_pauses() {
  std::erase_if(hindrances_, [](const Hindrance& each) {
    return each.speed == 0 && each.part != RunPart::waiting_for_nodes;
  });
}

void Pace::settle(Seconds now, double share) {
  speed_ = share;
  loses_to_ = RunPart::slowdown;
  next_change_ = forever;
  if (hindrances_.empty()) return;
  std::erase_if(hindrances_, [&](const Hindrance& each) { return each.until <= now; });
  if (hindrances_.empty()) return;
  const Hindrance& worst = *std::ranges::min_element(hindrances_, {}, [](const Hindrance& each) {
    return std::tuple(each.speed, each.part == RunPart::lost_work, each.part);
  });
  speed_ *= worst.speed;
  loses_to_ = worst.part;
  next_change_ = worst.until;
}

Seconds Pace::work_between(Seconds from, Seconds to) const {
  Seconds work = to - from;
  if (midday_slowdown_ > 0) {
    const auto phase = [](Seconds time) { return std::sin(2 * std::numbers::pi * (time / day)); };
    work -= midday_slowdown_ / 2 * (work - day * (phase(to) - phase(from)) / (2 * std::numbers::pi));
  }
  return work * speed_;
}

Seconds Pace::time_to_do(Seconds work, Seconds from) const {
  if (work <= Seconds()) return {};
  Seconds time = work / speed_;
  if (time == forever || midday_slowdown_ == 0) return time;
  // Each round shrinks the error by the depth of the slowdown, which is at most a half.
  constexpr int rounds = 50;
  for (int round = 0; round < rounds; ++round) {
    const Seconds short_by = (work - work_between(from, from + time)) / speed_;
    time += short_by;
    if (short_by < microsecond) break;
  }
  return time;
}

}  // namespace trainsim
