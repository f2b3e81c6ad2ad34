#include "models/workload/reinforcement.hpp"

namespace trainsim {

void Reinforcement::shape(Training& training) const {
  const double mean = prompt_tokens + responses.mean;
  training.sequence_length = static_cast<int>(std::lround(mean));
  training.length_bias = 1 + responses.variance() / (mean * mean);
  training.global_batch = mini_batch;
  training.updates = prompts * samples / mini_batch;
}

int Reinforcement::packed_sequences(const Execution& execution) const {
  const int per_replica = std::max(1, execution.training.global_batch / execution.layout.data);
  int packed = static_cast<int>(std::lround(1.0 * longest_sequence() / execution.training.sequence_length));
  while (per_replica % packed != 0) --packed;
  return packed;
}

/// However few sequences a micro-batch has, the longest must fit.
Blocks Reinforcement::blocks(const Execution& execution, const Gpu& gpu, int gpus_per_domain) const {
  Blocks blocks = Transformer::blocks(execution, gpu, gpus_per_domain);
  const Training& training = execution.training;
  const double at_the_peak =
      std::max(1.0, 1.0 * longest_sequence() / training.micro_batch / training.sequence_length);
  for (Block& block : blocks.kinds) {
    for (Bytes* activations : {&block.saved, &block.offloaded, &block.scratch}) *activations *= at_the_peak;
  }
  return blocks;
}

std::optional<TokenFlops> Reinforcement::flops(const Training& training) const {
  Training unfrozen = training;
  unfrozen.lora_rank = 0;
  const TokenFlops whole = *Transformer::flops(unfrozen);
  const TokenFlops trained = *Transformer::flops(training);
  const double forwards = (forward_passes() + 1) / 3.0;
  return TokenFlops{trained.matrices + whole.matrices * forwards,
                    trained.causal_attention + whole.causal_attention * forwards,
                    trained.full_attention + whole.full_attention * forwards};
}

}  // namespace trainsim
