#include "models/training/job.hpp"

#include <numeric>

namespace trainsim {
namespace {

using Problem = std::optional<JobProblem>;

Problem problem_in_layout(std::string key, std::string message) {
  return JobProblem{"parallelism", std::move(key), std::move(message)};
}

Problem check_batch(const Job& job, const Cuts& cuts) {
  constexpr int most_passes = 8'000'000;
  const Training& training = job.training;
  const Layout& layout = job.layout;
  const std::int64_t round = std::int64_t{layout.data} * training.micro_batch;
  if (training.global_batch % round != 0) {
    Nearest nearest = nearest_multiples(training.global_batch, round);
    if (const Reinforcement* work = job.reinforcement())
      std::erase_if(nearest.values, [&](std::int64_t size) {
        return std::int64_t{work->prompts} * work->samples % size != 0;
      });
    const std::string each =
        training.micro_batch > 1 ? fmt::format(" in micro-batches of {}", training.micro_batch) : "";
    return JobProblem{
        "training", job.work().batch_key(),
        fmt::format("{} does not divide among {} data-parallel replicas{}. {}", training.global_batch,
                    layout.data, each,
                    nearest.values.empty() ? "Change parallelism.data or the micro-batch." : nearest.text()),
        nearest};
  }
  if (1.0 * job.micro_batches() * cuts.depth() > most_passes)
    return JobProblem{"training", job.work().batch_key(),
                      fmt::format("{} micro-batches a step, times the layers, is past the limit of {}. Lower "
                                  "it, or raise micro_batch.",
                                  job.micro_batches(), most_passes)};
  return unless_divides("shard_group", std::max(layout.shard_group, 1), layout.data,
                        "the data-parallel replicas");
}

Problem check_samples_stay_whole(const Job& job, const Cuts& cuts) {
  const Layout& layout = job.layout;
  for (const auto& [key, degree] :
       {std::pair{"tensor", layout.tensor}, {"context", layout.context}, {"pipeline", layout.pipeline}}) {
    if (degree > 1 && cuts.is_data_parallel_only())
      return problem_in_layout(key, "this kind of model is data-parallel only. Set it to 1.");
  }
  return std::nullopt;
}

Problem check_experts(const Job& job, const Cuts& cuts) {
  const Layout& layout = job.layout;
  if (cuts.experts == 0) {
    if (layout.expert * layout.expert_tensor == 1) return std::nullopt;
    return problem_in_layout(layout.expert > 1 ? "expert" : "expert_tensor",
                             "the model has no experts. Set it to 1.");
  }
  if (auto problem = unless_divides("expert", layout.expert, cuts.experts, "the experts")) return problem;
  if (auto problem =
          unless_divides("expert", layout.expert, layout.stage_gpus(), "the GPUs of a pipeline stage"))
    return problem;
  return unless_divides("expert_tensor", layout.expert_tensor, layout.stage_gpus() / layout.expert,
                        "a pipeline stage's GPUs over `expert`");
}

Problem check_pipeline(const Job& job, const Cuts& cuts) {
  const Layout& layout = job.layout;
  if (layout.virtual_stages > 1 && layout.pipeline == 1)
    return problem_in_layout("virtual_stages",
                             "interleaving needs a pipeline. Set it to 1, or raise pipeline.");
  if (1.0 * layout.pipeline * layout.virtual_stages > cuts.depth() + 2)
    return problem_in_layout(layout.virtual_stages > 1 ? "virtual_stages" : "pipeline",
                             fmt::format("pipeline x virtual_stages is more than the {} layers, the "
                                         "embedding and the loss can fill. Keep it to {}.",
                                         cuts.depth(), cuts.depth() + 2));
  const std::string_view need = layout.schedule->unmet_need(job.pipeline_shape());
  if (need.empty()) return std::nullopt;
  return problem_in_layout(
      "schedule", fmt::format("{} needs {}. Change that, or use 1f1b.", layout.schedule->name, need));
}

Problem check_split(const Job& job, const Cuts& cuts) {
  if (!job.layout.has_own_split) return std::nullopt;
  const std::vector<int>& counts = job.stage_layers;
  if (const int chunks = job.pipeline_shape().chunks(); std::ssize(counts) != chunks)
    return problem_in_layout(
        "stage_layers",
        fmt::format("lists {} chunks, but pipeline x virtual_stages is {}. Give one number for each.",
                    counts.size(), chunks));
  if (const int sum = std::accumulate(counts.begin(), counts.end(), 0); sum != cuts.depth())
    return problem_in_layout(
        "stage_layers",
        fmt::format("adds up to {} layers, but the model has {}{}. Make them agree.", sum, cuts.depth(),
                    cuts.depth() > cuts.layers ? ", with its prediction layers" : ""));
  if (counts.size() > 2 && std::count(counts.begin() + 1, counts.end() - 1, 0) > 0)
    return problem_in_layout("stage_layers",
                             "leaves a chunk empty. Only the first and the last, which have the embedding "
                             "and the loss, may have no layer.");
  return std::nullopt;
}

}  // namespace

std::optional<JobProblem> find_layout_problem(const Job& job) {
  if (auto problem = job.work().check_layout(job)) return problem;
  const Cuts cuts = job.work().cuts();
  for (const auto check :
       {check_samples_stay_whole, check_experts, check_batch, check_pipeline, check_split}) {
    if (auto problem = check(job, cuts)) return problem;
  }
  return std::nullopt;
}

}  // namespace trainsim
