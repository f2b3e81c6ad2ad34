#pragma once

#include "models/workload/generation/lengths.hpp"
#include "models/workload/transformer.hpp"

namespace trainsim {

/// The forward passes that come before training.
enum class Scoring { old_logprobs, reference };
template <>
inline constexpr auto names_of<Scoring> = spelled("old_logprobs", "reference");

/// A decoder that learns from its own responses. Its blocks are the trainer's, on sequences of the mean
/// length.
struct Reinforcement : Transformer {
  int prompts = 0;
  int samples = 0;
  int prompt_tokens = 0;
  ResponseLengths responses;
  int mini_batch = 0;
  PerEnum<Scoring, bool> passes;
  int lag = 0;
  std::optional<Precision> engine_precision;
  std::optional<double> engine_memory;  ///< Its share of a GPU's.

  int longest_sequence() const { return prompt_tokens + responses.longest; }
  int forward_passes() const { return static_cast<int>(std::ranges::count(passes.values, true)); }
  /// Sets the batch and the sequences that the trainer sees.
  void shape(Training& training) const;
  /// How many sequences of the mean length pack into about the room of the longest.
  int packed_sequences(const Execution& execution) const;

  Blocks blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const override;
  /// Of the whole cycle, in which generating a token counts as one more forward pass.
  std::optional<TokenFlops> flops(const Training& training) const override;
  const char* batch_key() const override { return "rl.mini_batch"; }
  std::string_view family() const override { return "rl"; }
};

}  // namespace trainsim
