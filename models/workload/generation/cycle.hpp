#pragma once

#include "models/workload/generation/engines.hpp"

// The stages of one cycle of reinforcement learning. Every job here must be of that kind.

namespace trainsim {

enum class RlStage { generate, logprobs, train, sync };
template <>
inline constexpr auto names_of<RlStage> = spelled("generate", "logprobs", "train", "sync");
using RlStages = PerEnum<RlStage, Seconds>;

/// What the same kernels and traffic would take in pretraining, for one mini-batch.
struct TrainerTimes {
  Seconds update;
  Seconds forward;
  bool operator==(const TrainerTimes&) const = default;
};

/// By how many cycles generation may run ahead. On shared GPUs it cannot.
inline int lag_of(const Job& job) { return job.layout.engines.are_apart() ? job.reinforcement()->lag : 0; }
Bytes weights_to_send(const Job& job);
/// What a trainer's GPU keeps in its host: the reference model, and its own state while an engine has the
/// GPU.
Bytes parked_in_host(const Job& job, const Blocks& blocks);

/// All but generation, and the weights' time on the fabric.
RlStages trainer_stages(const Job& job, const Blocks& blocks, const Gpu& gpu, const TrainerTimes& times);

/// For each cycle, if the engines always had as many batches as the lag allows. It takes milliseconds.
Seconds estimate_generation(const Job& job, const Interconnect& interconnect);
Seconds cycle_of(const RlStages& stages, bool overlaps);

/// Which of an engine's degrees may be chosen.
struct OpenEngine {
  bool tensor = false;
  bool expert = false;
};
/// Those of up to `gpus` that suit the model and hold the longest response, the smallest first.
std::vector<EngineLayout> engine_layouts(const Job& job, const OpenEngine& open, const Gpu& gpu, int gpus);
/// The fastest of them on the job's generating GPUs, and its time.
std::optional<std::pair<EngineLayout, Seconds>> fastest_engines(Job job, const OpenEngine& open,
                                                                const Interconnect& interconnect);
/// Why there is none, with the least layout that would do.
std::optional<JobProblem> find_engine_problem(const Job& job, const OpenEngine& open, const Gpu& gpu,
                                              int gpus);

/// vLLM's default share of a GPU's memory, where it has the GPU to itself.
inline constexpr double roomy_engine_memory = 0.9;
inline Cure more_engine_memory() {
  return {"Give the engines more memory",
          {{"training.rl.generation.memory", show_percent(roomy_engine_memory, 0)}}};
}

}  // namespace trainsim
