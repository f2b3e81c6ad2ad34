#pragma once

#include <vector>

#include "models/reliability/recovery.hpp"

namespace trainsim {

enum class Drag { placement, neighbours, shared_storage };
template <>
inline constexpr auto names_of<Drag> = spelled("placement", "neighbours", "shared_storage");
/// What sharing a cluster adds to each second of a job's work.
using Drags = PerEnum<Drag, double>;

/// How fast a running job goes against the healthy one: what slows it or pauses it, and until when.
class Pace {
 public:
  /// The daily slowdown is a cosine of this depth that peaks at noon.
  explicit Pace(double midday_slowdown) : midday_slowdown_(midday_slowdown) {}

  /// The slowest of several holds.
  void slow_until(Seconds until, double speed);
  /// Where pauses overlap, the time goes to detection first, and to lost work last.
  void pause_until(Seconds until, RunPart part);
  void end_pauses();

  /// What follows holds from `now` to `next_change`. `share` is the speed of the part of the job that runs.
  void settle(Seconds now, double share);
  Seconds next_change() const { return next_change_; }
  bool is_full() const { return speed_ == 1 && midday_slowdown_ == 0; }
  /// Where the time goes that is not work.
  RunPart loses_to() const { return loses_to_; }
  /// The time at full speed that this much wall time is worth.
  Seconds work_between(Seconds from, Seconds to) const;
  Seconds time_to_do(Seconds work, Seconds from) const;

 private:
  struct Hindrance {
    Seconds until;
    double speed;
    RunPart part;
  };

  void add(const Hindrance& added);

  double midday_slowdown_;
  std::vector<Hindrance> hindrances_;
  double speed_ = 1;
  RunPart loses_to_ = RunPart::slowdown;
  Seconds next_change_ = forever;
};

}  // namespace trainsim
