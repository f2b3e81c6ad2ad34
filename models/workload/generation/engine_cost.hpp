#pragma once

#include "models/training/job.hpp"

namespace trainsim {

/// What an engine keeps on each of its GPUs.
struct EngineMemory {
  Bytes budget;
  Bytes weights;
  Bytes per_token{};     ///< Keys and values of the layers that see a whole sequence.
  Bytes per_response{};  ///< Those of windows, at their mean, and the states of recurrences.
  Bytes for_the_longest{};

  /// For keys and values.
  Bytes room() const;
  bool holds_the_longest() const { return room() >= for_the_longest; }
  bool operator==(const EngineMemory&) const = default;
};

/// The job must be of reinforcement learning.
EngineMemory engine_memory(const Job& job, const EngineLayout& layout, const Gpu& gpu);

/// How long an engine's passes take, from the model's own operations.
class EngineCost {
 public:
  /// An engine has `together` GPUs in each of its NVLink domains.
  EngineCost(const Job& job, const Interconnect& interconnect, int together);

  /// One more token for each of `responses`, which have `context` tokens so far between them.
  Seconds decoding(int responses, double context) const;
  Seconds prefill(double tokens) const { return (per_prefilled_ + per_prefilled_key_ * tokens / 2) * tokens; }

  EngineMemory memory;
  int replicas;  ///< Of attention. Each has its own responses, and its own room for their keys and values.

 private:
  std::vector<Seconds> passes_;  ///< Over 1, 2, 4 and more responses.
  Seconds per_key_;
  Seconds per_prefilled_;
  Seconds per_prefilled_key_;
  Seconds per_response_;
  Seconds between_passes_;
  Seconds host_per_response_;
};

/// vLLM's default, for each replica of attention.
inline constexpr int most_running_responses = 1024;

}  // namespace trainsim
