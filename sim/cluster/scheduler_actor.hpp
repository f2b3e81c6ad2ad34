#pragma once

#include <unordered_map>

#include "sim/cluster/ledger.hpp"
#include "sim/engine/clock.hpp"
#include "sim/run/repair_pool.hpp"

namespace trainsim {

/// At one instant, actors run in this order.
enum ActorRank { job_rank, fault_rank, repair_rank, arrival_rank, scheduler_rank };

struct ClusterJob;

/// Plays jobs on the seats that they get.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  virtual void start(ClusterJob& job) = 0;
  /// The job is about to lose its seats.
  virtual void evict(ClusterJob& job) = 0;
  /// Something has befallen one of its nodes.
  virtual void suffer(ClusterJob& job, const Incident& incident, int node) = 0;
  /// Once the scheduler has done all that it will at this instant.
  virtual void settle() {}
};

/// A job from its arrival until it leaves.
struct ClusterJob {
  Arrival arrival;
  const JobRequest* request;
  Runner* runner;
  int kind;
  scheduling::Waiting waiting;
  bool is_in_line = false;
  Waits meter_at_joining{};
  std::optional<Seconds> left_seats{};  ///< While it is not yet let back in line.
  int place = absent;                   ///< Among the running jobs.
  int attempts = 0;
  Seconds attempt_start{};
  JobTally tally{.jobs = 1};

  int number() const { return waiting.job; }
};

/// Keeps the board, asks the policy whenever that changes, and carries out its decisions.
class SchedulerActor {
 public:
  SchedulerActor(const ClusterSetup& setup, engine::Clock& clock, ClusterTrial& tally, bool is_first,
                 bool keeps_attempts);

  void submit(const Arrival& arrival, Runner& runner);
  /// The cluster ends with its last job, unless it has a duration.
  void expect_no_more();
  int jobs_left() const { return static_cast<int>(jobs_.size()); }

  ClusterJob& job(int number) { return jobs_.at(number); }
  const scheduling::Board& board() const { return board_; }
  const scheduling::Seats& seats_of(const ClusterJob& job) const { return board_.running[job.place].seats; }
  int closed_nodes_of(const ClusterJob& job) const;
  void set_open(int node, bool is_open);
  void set_spares_in_use(int nodes);
  /// If idle nodes can stand in for all of the job's closed ones, they do, and a new attempt begins.
  bool mend(ClusterJob& job);
  /// If the job cannot have all of its nodes and no other is waiting, a new attempt begins on those that it
  /// has.
  bool renew(ClusterJob& job);

  void vacate(ClusterJob& job, Ending ending);
  /// After the policy's delay. It keeps its place in line, unless it is submitted anew.
  void requeue(ClusterJob& job, bool is_anew = false);
  /// It must have no seats, and is gone afterwards.
  void retire(ClusterJob& job);
  /// After the clock has ended.
  void close_books();

 private:
  void live();
  void changed();
  void fade_past_use();
  void join_line(ClusterJob& job);
  void leave_line(ClusterJob& job);
  void seat(ClusterJob& job, scheduling::Seats seats);
  void carry_out(scheduling::Decisions decisions);
  void record_attempt(ClusterJob& job, Ending ending);
  void stop_waiting(ClusterJob& job);

  const ClusterSetup& setup_;
  engine::Clock& clock_;
  engine::Clock::Alarm alarm_{scheduler_rank};
  ClusterTrial& tally_;
  bool is_first_;
  bool keeps_attempts_;
  std::vector<int> line_of_kind_;
  scheduling::Board board_;
  Ledger ledger_;
  std::unordered_map<int, ClusterJob> jobs_;
  std::set<Runner*> runners_;
  int numbered_ = 0;
  bool expects_more_ = true;
  int spares_in_use_ = 0;
  /// When a job is let back in line, or with no job, when one loses its protection.
  std::multimap<Seconds, int> agenda_;
};

}  // namespace trainsim
