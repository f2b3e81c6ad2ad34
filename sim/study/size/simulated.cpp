#include <numeric>

#include "sim/study/layout/finalists.hpp"
#include "sim/study/run/run.hpp"
#include "sim/study/size/size.hpp"

namespace trainsim {
namespace {

/// A first estimate should not take minutes.
constexpr int most_simulated_gpus = 1 << 16;
/// An assumption: how much slower a model of the same size, but not of the guessed shape, may well be.
constexpr double doubt_of_a_guess = 4.0 / 3;
constexpr int most_rounds = 6;
/// A size that ends this near the deadline is the answer.
constexpr double near_enough = 0.95;

/// Its batch may move to use every GPU, unless the user gave it.
std::pair<RunOutcome, int> run_starter(LoadedScenario loaded, const StudyOptions& options) {
  Scenario& scenario = loaded.scenario;
  const auto batch = std::ranges::find(loaded.reading.settings, "training.global_batch", &Setting::key);
  scenario.freedom.batch_slack = batch->source.starts_with("--set") ? 0 : 0.25;
  scenario.other_recoveries.clear();
  if (scenario.freedom.layout) scenario = quick_layout(scenario, options).applied_to(scenario);
  return {run_study(loaded, options), scenario.job.training.global_batch};
}

}  // namespace

SizeResult simulated_size_study(SizeQuestion question, bool has_goodput,
                                const std::function<LoadedScenario(const SizeResult&)>& starter_of,
                                const StudyOptions& options) {
  const SizeResult by_rule = size_study(question);
  const std::optional<Seconds> deadline = question.deadline;
  std::optional<SizeResult> best;
  std::string obstacle;
  SizeResult size = by_rule;
  for (int round = 0; round < most_rounds; ++round) {
    obstacle = fmt::format("it has over {} GPUs", show_whole(most_simulated_gpus));
    if (size.gpus > most_simulated_gpus) break;
    const LoadedScenario starter = starter_of(size);
    RunOutcome run;
    int batch = 0;
    try {
      std::tie(run, batch) = run_starter(starter, options);
    } catch (const InputError& error) {
      obstacle = error.what();
      break;
    }
    obstacle = "it does not fit in memory";
    if (run.memory.fits == false) break;

    const Seconds productive = run.run.breakdown[RunPart::productive];
    // A guessed shape is no reason to promise more than the rule does.
    const double slack = by_rule.wall_time / run.run.wall_time.mean;
    if (round == 0 && !question.model && slack >= 1 && slack <= doubt_of_a_guess) {
      size.starter.training.global_batch = batch;
      return size;
    }
    question.mfu = size.flops / (question.gpu.bf16_flops * size.gpus * productive);
    if (!has_goodput) question.goodput = productive / run.run.wall_time.mean;
    question.gpus = size.gpus;
    size = size_study(question);
    size.is_simulated = true;
    size.starter.training.global_batch = batch;
    const auto miss = [&](const SizeResult& each) {
      return std::pair(std::max(each.wall_time, deadline.value_or(forever)), each.gpus);
    };
    if (!best || miss(size) < miss(*best)) best = size;
    if (!deadline || (size.wall_time <= *deadline && size.wall_time > near_enough * *deadline)) break;

    // Aiming a little early allows for what a larger cluster loses.
    SizeQuestion next = question;
    std::tie(next.gpus, next.deadline) = std::pair(std::nullopt, std::midpoint(near_enough, 1.0) * *deadline);
    const int gpus = std::exchange(size, size_study(next)).gpus;
    if (size.gpus == gpus) break;
  }
  if (!best) {
    best = by_rule;
    best->warn(Concern::assumed, "--mfu",
               "the MFU is a rule of thumb, as the starter scenario was not simulated: {}.", obstacle);
  } else if (deadline && best->wall_time > *deadline) {
    best->warn(Concern::past_a_limit, "--deadline",
               "no size that was simulated meets the deadline. Try a larger batch, or `trainsim plan`.");
  }
  return *best;
}

}  // namespace trainsim
