#pragma once

#include <set>

#include "sim/engine/simulation.hpp"

namespace trainsim::engine {

/// Lets actors share exact times over years, which SimGrid's own clock would round. One runs at a time: the
/// one whose alarm is first, and at one instant the one of the lowest rank.
class Clock {
 public:
  class Alarm {
   public:
    explicit Alarm(int rank) : rank_(rank) {}

   private:
    friend Clock;
    int rank_;
    std::int64_t number_ = 0;
    Seconds due_;
    Signal turn_;
  };

  Clock(Simulation& simulation, Seconds end) : simulation_(simulation), end_(end) {}

  Seconds now() const { return now_; }
  /// Every actor then wakes once more, and must return.
  bool is_over() const { return is_over_; }
  void end_now() { end_ = now_; }

  /// The alarm must outlast the actor.
  void spawn(const std::string& name, Alarm& alarm, std::function<void()> life);
  /// Until all the actors have returned.
  void run();
  /// In the alarm's actor. Another can wake it sooner.
  void sleep_until(Alarm& alarm, Seconds time);
  /// No later than this.
  void wake(Alarm& alarm, Seconds time);
  void wake(Alarm& alarm) { wake(alarm, now_); }

 private:
  struct Sooner {
    bool operator()(const Alarm* left, const Alarm* right) const {
      return std::tie(left->due_, left->rank_, left->number_) <
             std::tie(right->due_, right->rank_, right->number_);
    }
  };

  void pass_turn();

  Simulation& simulation_;
  Seconds end_;
  Seconds now_;
  Seconds shown_;  ///< How far SimGrid's clock has followed.
  bool is_over_ = false;
  std::int64_t spawned_ = 0;
  std::set<Alarm*, Sooner> sleeping_;
  Alarm* awake_ = nullptr;
};

}  // namespace trainsim::engine
