#include "sim/engine/clock.hpp"

#include <algorithm>

namespace trainsim::engine {

void Clock::spawn(const std::string& name, Alarm& alarm, std::function<void()> life) {
  alarm.number_ = spawned_++;
  alarm.due_ = now_;
  sleeping_.insert(&alarm);
  simulation_.spawn(name, [this, &alarm, life = std::move(life)] {
    alarm.turn_.wait_until([&] { return awake_ == &alarm; });
    life();
    pass_turn();
  });
}

void Clock::run() {
  simulation_.spawn("clock", [this] { pass_turn(); });
  simulation_.run();
}

void Clock::pass_turn() {
  if (sleeping_.empty()) return;
  Alarm& next = *sleeping_.extract(sleeping_.begin()).value();
  is_over_ = is_over_ || next.due_ > end_;
  now_ = std::min(next.due_, end_);
  // A wait in SimGrid costs more than an event, so its clock follows by the hour.
  if (now_ - shown_ >= hour) sleep_for(std::min(year, now_ - std::exchange(shown_, now_)));
  awake_ = &next;
  next.turn_.notify_all();
}

void Clock::sleep_until(Alarm& alarm, Seconds time) {
  if (is_over_) return;
  alarm.due_ = std::max(time, now_);
  sleeping_.insert(&alarm);
  pass_turn();
  alarm.turn_.wait_until([&] { return awake_ == &alarm; });
}

void Clock::wake(Alarm& alarm, Seconds time) {
  if (time >= alarm.due_) return;
  auto entry = sleeping_.extract(&alarm);
  if (entry.empty()) return;
  alarm.due_ = time;
  sleeping_.insert(std::move(entry));
}

}  // namespace trainsim::engine
