#include "sim/study/decision/plan/sizing.hpp"
#include "sim/study/decision/size/size.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {
namespace {

/// A first estimate should not take minutes.
constexpr int most_simulated_gpus = 1 << 16;

/// The batch may move to use every GPU, unless the user gave it.
void choose_batch(SizeResult& size, const Starters& starters, const StudyOptions& options) {
  const Scenario scenario = starters.scenario(size).scenario;
  SearchRequest request(scenario, scenario.main());
  request.batch_slack = batch_slack;
  size.starter.training.global_batch = size.question.has_batch || !request.open.layout
                                           ? request.job.training.global_batch
                                           : quick_layout(request, options).global_batch;
}

/// A goodput that is given stands in for the faults.
SizeResult as_planned(const SizeResult& by_rule, bool has_goodput, const Starters& starters,
                      const StudyOptions& options) {
  Plan plan = starters.plan(by_rule);
  plan.limits.deadline = *by_rule.question.deadline * (has_goodput ? by_rule.question.goodput : 1);
  plan.work.front().keeps_its_batch = by_rule.question.has_batch;
  DesignBuilder builder(plan, 0, 0);
  const Chances chances;
  const PlannedDesign design = Sizing(builder, chances).best(options);
  if (!design.fits) throw InputError(design.problem);
  SizeQuestion question = by_rule.question;
  question.gpus = design.gpus;
  SizeResult size = size_study(question);
  size.starter.training.global_batch = design.work.front().global_batch;
  return size;
}

/// `size` again, with what `run` gives for its starter. Throws if that cannot run.
SizeResult as_simulated(const SizeResult& size, bool has_goodput, LoadedScenario starter,
                        const StudyOptions& options) {
  starter.other_recoveries.clear();
  const RunOutcome outcome = run_study(starter, options);
  if (outcome.memory.fits == false) throw InputError("it does not fit in memory");
  SizeQuestion question = size.question;
  question.mfu =
      size.flops / (question.gpu.bf16_flops * size.gpus * outcome.run.breakdown[RunPart::productive]);
  if (!has_goodput) question.goodput = outcome.run.goodput.mean;
  SizeResult simulated = size_study(question);
  simulated.starter = size.starter;

  Design design;
  design.limits.deadline = question.deadline;
  Piece& piece = design.pieces.emplace_back(Piece::of(outcome, {outcome.step.time}));
  if (has_goodput) piece.lucks = {{simulated.wall_time, piece.mean.productive}};
  const Prospects prospects = Chances().prospects_of(design);
  const Training& training = starter.scenario.main().job.training;
  simulated.run = {prospects.time, prospects.deadline_probability, training.precision,
                   training.software.name};
  simulated.run->finish.mean = simulated.wall_time;
  return simulated;
}

}  // namespace

SizeResult simulated_size_study(const SizeQuestion& question, bool has_goodput, const Starters& starters,
                                const StudyOptions& options) {
  // The plan's odds are for its own layout, so those of the starter are a little off.
  constexpr double nearly_confident = usual_confidence - 0.05;
  SizeResult by_rule = size_study(question);
  std::string obstacle = fmt::format("it has over {} GPUs", show_whole(most_simulated_gpus));
  if (by_rule.gpus <= most_simulated_gpus) {
    starters.scenario(by_rule);
    try {
      SizeResult size = question.deadline ? as_planned(by_rule, has_goodput, starters, options) : by_rule;
      if (!question.deadline) choose_batch(size, starters, options);
      size = as_simulated(size, has_goodput, starters.scenario(size), options);
      if (question.deadline && size.run->deadline_probability < nearly_confident)
        size.warn(Concern::past_a_limit, "--deadline",
                  "no size that was simulated meets the deadline with odds of {}. Try a larger batch, or "
                  "allow more time.",
                  show_percent(usual_confidence, 0));
      return size;
    } catch (const InputError& error) {
      obstacle = error.what();
    }
  }
  by_rule.warn(Concern::assumed, "--mfu",
               "the MFU is a rule of thumb, as the starter scenario was not simulated: {}.", obstacle);
  return by_rule;
}

}  // namespace trainsim
