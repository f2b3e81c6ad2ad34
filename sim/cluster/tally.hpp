#pragma once

#include <vector>

#include "models/names.hpp"
#include "models/units.hpp"
// What happened in one trial of a cluster.

namespace trainsim {

enum class GpuUse {
  productive,
  saving,
  lost,
  restarting,
  placement,
  neighbours,
  fragmented,
  reserved,
  idle,
  spare,
  down
};
template <>
inline constexpr auto names_of<GpuUse> = spelled("productive", "saving", "lost", "restarting", "placement",
                                                 "neighbours", "fragmented", "reserved", "idle", "spare",
                                                 "down");
/// Times GPUs.
using GpuTime = PerEnum<GpuUse, Seconds>;

enum class WaitCause { capacity, fragmentation, priority, quota, requeue };
template <>
inline constexpr auto names_of<WaitCause> = spelled("capacity", "fragmentation", "priority", "quota",
                                                    "requeue");
using Waits = PerEnum<WaitCause, Seconds>;

enum class Ending { completed, preempted, failed, timeout, running };
template <>
inline constexpr auto names_of<Ending> = spelled("completed", "preempted", "failed", "timeout", "running");

/// Sums over some jobs.
struct JobTally {
  double jobs = 0, started = 0, completed = 0, timed_out = 0, given_up = 0, still_waiting = 0;
  double preemptions = 0, interruptions = 0;
  Waits waits{};
  Seconds first_wait{};
  Seconds completion{};
  Seconds held{};  ///< Times GPUs.
  // Of scenario jobs.
  Seconds lived{};  ///< From the first start.
  Seconds productive{};
  Seconds placed{};
  Seconds placed_alone{}, placed_beside{};  ///< That time, weighted by the step's against the packed one.

  void add(const JobTally& other, double weight = 1);
  Seconds each(Seconds sum) const { return jobs > 0 ? sum / jobs : Seconds(); }
  Seconds mean_wait() const { return each(waits.sum()); }
};

struct Attempt {
  int entry = 0, index = 0, number = 0;
  Seconds submit, start, end;
  Ending ending = Ending::running;
  std::vector<int> nodes;  ///< The platform's.
  double gpus = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(entry, index, number, submit, start, end, ending, nodes, gpus);
  }
};

/// 0 for fractions, 1 for one GPU, and then classes that end at 8, 64, 512 and so on.
std::size_t size_class(double gpus);

/// All that one job waited.
struct JobWait {
  int entry, index;
  Seconds wait;
};

struct QueueSample {
  Seconds time;
  std::vector<double> held, share;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(time, held, share);
  }
};

struct ClusterTrial {
  Seconds span;
  GpuTime gpu_time;
  int faults = 0;
  std::vector<JobTally> entries;
  std::vector<JobTally> queues;  ///< Of the jobs that are in each itself.
  std::vector<JobTally> sizes;   ///< By `size_class`.
  // Of the first trial only.
  std::vector<JobWait> waits;
  std::vector<QueueSample> samples;
  std::vector<Attempt> attempts;  ///< On request.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(span, gpu_time, faults, entries, queues, sizes, waits, samples, attempts);
  }
};

}  // namespace trainsim
