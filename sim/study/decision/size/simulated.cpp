#include <numeric>

#include "sim/study/decision/size/size.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {
namespace {

/// A first estimate should not take minutes.
constexpr int most_simulated_gpus = 1 << 16;
constexpr int most_rounds = 6;
/// A size that ends this near the deadline is the answer.
constexpr double near_enough = 0.95;

/// Its batch may move to use every GPU, unless the user gave it.
void choose_a_quick_layout(Scenario& scenario, bool has_batch, const StudyOptions& options) {
  SearchRequest request(scenario, scenario.main());
  request.batch_slack = has_batch ? 0 : 0.25;
  if (request.open.layout) scenario.main().settle(quick_layout(request, options));
}

/// `size` again, at the MFU and the goodput of a run of its starter. Throws if that cannot run.
SizeResult as_simulated(const SizeResult& size, bool has_goodput, LoadedScenario starter,
                        const StudyOptions& options) {
  starter.other_recoveries.clear();
  const RunOutcome outcome = run_study(starter, options);
  if (outcome.memory.fits == false) throw InputError("it does not fit in memory");
  SizeQuestion question = size.question;
  question.gpus = size.gpus;
  question.mfu =
      size.flops / (question.gpu.bf16_flops * size.gpus * outcome.run.breakdown[RunPart::productive]);
  if (!has_goodput) question.goodput = outcome.run.goodput.mean;
  SizeResult simulated = size_study(question);
  simulated.is_simulated = true;
  simulated.starter.training.global_batch = starter.scenario.main().job.training.global_batch;
  return simulated;
}

}  // namespace

SizeResult simulated_size_study(const SizeQuestion& question, bool has_goodput,
                                const std::function<LoadedScenario(const SizeResult&)>& starter_of,
                                const StudyOptions& options) {
  SizeResult by_rule = size_study(question);
  const std::optional<Seconds> deadline = question.deadline;
  std::optional<SizeResult> best;
  std::string obstacle;
  SizeResult size = by_rule;
  for (int round = 0; round < most_rounds; ++round) {
    obstacle = fmt::format("it has over {} GPUs", show_whole(most_simulated_gpus));
    if (size.gpus > most_simulated_gpus) break;
    LoadedScenario starter = starter_of(size);
    try {
      choose_a_quick_layout(starter.scenario, question.has_batch, options);
      size = as_simulated(size, has_goodput, starter, options);
    } catch (const InputError& error) {
      obstacle = error.what();
      break;
    }
    const auto miss = [&](const SizeResult& each) {
      return std::pair(std::max(each.wall_time, deadline.value_or(forever)), each.gpus);
    };
    if (!best || miss(size) < miss(*best)) best = size;
    if (!deadline || (size.wall_time <= *deadline && size.wall_time > near_enough * *deadline)) break;

    // Aiming a little early allows for what a larger cluster loses.
    SizeQuestion next = size.question;
    std::tie(next.gpus, next.deadline) = std::pair(std::nullopt, std::midpoint(near_enough, 1.0) * *deadline);
    const int gpus = std::exchange(size, size_study(next)).gpus;
    if (size.gpus == gpus) break;
  }
  if (!best) {
    by_rule.warn(Concern::assumed, "--mfu",
                 "the MFU is a rule of thumb, as the starter scenario was not simulated: {}.", obstacle);
    return by_rule;
  }
  // The answer is what `run` gives for the starter, with its full search for a layout.
  size = as_simulated(*best, has_goodput, starter_of(*best), options);
  if (deadline && size.wall_time > *deadline)
    size.warn(Concern::past_a_limit, "--deadline",
              "no size that was simulated meets the deadline. Try a larger batch, or `trainsim plan`.");
  return size;
}

}  // namespace trainsim
