#pragma once

#include <deque>
#include <map>
#include <queue>

#include "models/workload/generation/engine_cost.hpp"

namespace trainsim {

/// Continuous batching, as in vLLM. It goes from one change of its batch to the next, and never token by
/// token.
class Engine {
 public:
  struct Response {
    int batch;
    int prompt;
    double own_prompt;  ///< Its share of the prompt's keys and values, which are computed and kept once.
    int length;
    int made = 0;
  };

  explicit Engine(const EngineCost& cost) : cost_(&cost) {}

  void add(const Response& response);
  void run_until(Seconds time);
  /// Works until its part of a batch is done, and returns the time.
  Seconds finish(int batch);

  int most_running() const { return most_running_; }
  bool ran_out_of_room() const { return ran_out_of_room_; }

 private:
  struct Running {
    Response response;
    std::int64_t began;   ///< The pass in which it would have begun, had it never been put back.
    std::int64_t ticket;  ///< 0 once it has stopped.
  };
  struct End {
    std::int64_t pass;
    std::int64_t ticket;
    std::size_t place;  ///< Among those that were admitted.
    auto operator<=>(const End&) const = default;
  };

  Bytes room_left() const;
  void admit();
  Response stop(std::size_t place);
  /// The pass in which the next of the running responses ends.
  std::int64_t next_end();
  /// Until a response ends, the room is used up, or the time has come.
  void decode(Seconds until);

  const EngineCost* cost_;
  Seconds clock_;
  std::int64_t passes_ = 0;
  std::deque<Response> waiting_;
  std::vector<Running> admitted_;  ///< In order. The last is always running.
  int running_ = 0;
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;  ///< Also of those that were put back.
  std::int64_t tickets_ = 0;
  double read_tokens_ = 0;
  double kept_tokens_ = 0;
  std::map<int, int> unfinished_;  ///< By batch.
  int most_running_ = 0;
  bool ran_out_of_room_ = false;
};

/// All the engines of a job. Their clock counts only the time in which they may work.
class Engines {
 public:
  Engines(const Job& job, const EngineCost& cost, std::uint64_t seed);

  /// Each engine gets an equal run of the responses, whatever their lengths will be.
  void add(int batch);
  /// Returns how much longer that took.
  Seconds finish(int batch);
  void run_for(Seconds time) { clock_ += time; }

  const std::vector<Engine>& each() const { return engines_; }

 private:
  const Job* job_;
  std::uint64_t seed_;
  std::vector<Engine> engines_;
  Seconds clock_;
};

}  // namespace trainsim
