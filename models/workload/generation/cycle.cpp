#include "models/workload/generation/cycle.hpp"

#include "models/training/memory.hpp"

namespace trainsim {

/// Under LoRA, only the adapters change.
Bytes weights_to_send(const Job& job) {
  return element_size(job.reinforcement()->engine_precision.value_or(job.training.precision)) *
         job.parameters().trained;
}

/// Under LoRA, the reference is the frozen base.
static Bytes reference_of(const Job& job, const MemoryUse& use) {
  return job.reinforcement()->passes[Scoring::reference] && job.training.lora_rank == 0 ? use.weights
                                                                                        : Bytes();
}

static Bytes put_away_by(const Job& job, const MemoryUse& use) {
  return job.layout.engines.are_apart() ? Bytes() : use.weights + use.optimizer;
}

Bytes parked_in_host(const Job& job, const Blocks& blocks) {
  const MemoryUse use = fullest_gpu(job, blocks);
  return reference_of(job, use) + put_away_by(job, use);
}

RlStages trainer_stages(const Job& job, const Blocks& blocks, const Gpu& gpu, const TrainerTimes& times) {
  const Software& software = job.training.software;
  const MemoryUse use = fullest_gpu(job, blocks);
  const auto there_and_back = [&](Bytes bytes) {
    return 2 * bytes / (gpu.host_bandwidth * software.swap_efficiency);
  };
  const auto over_all_responses = [&](Seconds mini_batch) {
    return (mini_batch / software.rl_trainer_efficiency +
            software.rl_micro_batch_overhead * job.micro_batches()) *
           job.training.updates;
  };
  RlStages stages;
  stages[RlStage::logprobs] = over_all_responses(times.forward) * job.reinforcement()->forward_passes() +
                              there_and_back(reference_of(job, use));
  stages[RlStage::train] = over_all_responses(times.update) + software.rl_cycle_overhead;
  stages[RlStage::sync] = software.sync_overhead + weights_to_send(job) / software.sync_rate +
                          there_and_back(put_away_by(job, use));
  return stages;
}

Seconds estimate_generation(const Job& job, const Interconnect& interconnect) {
  const EngineCost cost(job, interconnect, interconnect.domain);
  Engines engines(job, cost, 0);
  const int batches = std::max(1, lag_of(job));
  for (int batch = 0; batch < batches; ++batch) engines.add(batch);
  Seconds time;
  for (int batch = 0; batch < batches; ++batch) time += engines.finish(batch);
  return time / batches;
}

Seconds cycle_of(const RlStages& stages, bool overlaps) {
  const Seconds hidden =
      std::min(stages[RlStage::generate], stages[RlStage::logprobs] + stages[RlStage::train]);
  return stages.sum() - (overlaps ? hidden : Seconds());
}

}  // namespace trainsim
