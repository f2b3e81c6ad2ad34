#include "sim/run/trials.hpp"
#include "sim/study/run/run.hpp"

namespace trainsim {
namespace {

/// For each second of productive work.
double time_lost(std::span<const Trial> trials) {
  const RunBreakdown time = mean_breakdown(trials);
  return time.sum() / time[RunPart::productive] - 1;
}

}  // namespace

RunBreakdown mean_breakdown(std::span<const Trial> trials) {
  RunBreakdown mean;
  for (const RunPart part : all_of<RunPart>()) {
    for (const Trial& trial : trials) mean[part] += trial.parts[part];
    mean[part] = mean[part] / std::ssize(trials);
  }
  return mean;
}

Trials simulate_patiently(const PreparedRun& run, JobSetup setup, int count, int jobs) {
  constexpr double ideal_lengths = 10;
  constexpr double faults_to_settle = 2000;
  const Seconds settling = std::min(longest_run, mtbf_of(run.faults.causes) * faults_to_settle);
  for (PhaseSetup& phase : setup.phases)
    phase.window = std::min(phase.window, ideal_lengths * phase.ideal_length() + settling);
  return std::move(
      simulate_trials(run.faults, {&setup, 1}, std::min(count, run.scenario.trials), jobs).front());
}

int trials_for_faults(const PreparedRun& run, double faults) {
  const double fewest = run.faults.operators.empty() ? 30 : 100;
  const double each = run.setup.ideal_length() / mtbf_of(run.faults.causes);
  return static_cast<int>(std::min<double>(run.scenario.trials, std::max(fewest, faults / each)));
}

std::optional<RunBreakdown> time_for_work(const Trials& sample, const Trials& base) {
  RunBreakdown time = mean_breakdown(sample);
  const Seconds productive = time[RunPart::productive];
  if (productive == Seconds()) return std::nullopt;
  const double correction =
      time_lost(base) / time_lost(std::span(base).first(std::min(base.size(), sample.size())));
  for (Seconds& part : time.values) part *= (std::isnormal(correction) ? correction : 1) / productive.value();
  time[RunPart::productive] = Seconds(1);
  return time;
}

}  // namespace trainsim
