#include "sim/report/text/report.hpp"
// What is most worth changing in a run, as far as its own figures tell.

namespace trainsim {
namespace {

constexpr double share_worth_a_change = 0.03;

bool has_searched_layout(const RunOutcome& outcome) {
  return std::ranges::any_of(outcome.settings, [](const Setting& setting) {
    return setting.key.starts_with("parallelism.") && setting.text == "auto";
  });
}

std::optional<Advice> advice_on_step(const RunOutcome& outcome) {
  const StepFigures& step = outcome.step;
  if (!step.breakdown || step.is_measured || !outcome.model) return std::nullopt;
  Seconds between_switches;
  for (const Tier tier : {Tier::spine, Tier::core, Tier::site})
    between_switches += outcome.network->tiers[tier].cost;
  if (between_switches > share_worth_a_change * step.time)
    return Advice{
        fmt::format("The links between switches cost {} of the step.", percent(between_switches / step.time)),
        "compare", "shows what another fabric would save"};
  const StepPart worst =
      std::ranges::max(std::array{StepPart::recompute, StepPart::tensor, StepPart::context, StepPart::expert,
                                  StepPart::pipeline, StepPart::data, StepPart::bubble, StepPart::generation},
                       {}, [&](StepPart part) { return (*step.breakdown)[part]; });
  const double share = (*step.breakdown)[worst] / step.time;
  if (share < share_worth_a_change || has_searched_layout(outcome)) return std::nullopt;
  return Advice{fmt::format("The step loses most to {}.", step_part_in_words[worst]), "search",
                "tries other layouts"};
}

std::optional<Advice> advice_on_run(const LongRun& run) {
  constexpr PerEnum<RunPart, const char*> losses{
      {"", "saving checkpoints", "work that faults undo", "noticing faults", "restarts", "waiting for nodes",
       "running slowly", "evaluation", "stalls", "the queue", "upkeep", "stops for bugs and changes"}};
  const auto lost = [&](RunPart part) {
    return part == RunPart::productive || part == RunPart::evaluation ? 0 : run.share_of(part);
  };
  if (run.goodput.mean + run.share_of(RunPart::evaluation) > 1 - share_worth_a_change) return std::nullopt;
  return Advice{
      fmt::format("The run loses most to {}.", losses[std::ranges::max(all_of<RunPart>(), {}, lost)]), "tune",
      "ranks what to fix first"};
}

}  // namespace

std::vector<Advice> advice_on(const RunOutcome& outcome) {
  std::vector<Advice> found;
  // A layout that does not fit has a warning with its cures, and its time does not matter.
  if (outcome.memory.fits == false) return found;
  for (const auto& advice : {advice_on_step(outcome), advice_on_run(outcome.run)}) {
    if (advice) found.push_back(*advice);
  }
  return found;
}

}  // namespace trainsim
