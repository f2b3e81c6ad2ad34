#include "sim/study/run/variants.hpp"

#include "sim/run/replicas.hpp"

namespace trainsim {
namespace {

/// For each second of productive work.
double time_lost(std::span<const Replica> replicas) {
  const RunBreakdown time = mean_breakdown(replicas);
  return time.sum() / time[RunPart::productive] - 1;
}

}  // namespace

RunBreakdown mean_breakdown(std::span<const Replica> replicas) {
  RunBreakdown mean;
  for (const RunPart part : all_of<RunPart>()) {
    for (const Replica& replica : replicas) mean[part] += replica.parts[part];
    mean[part] = mean[part] / std::ssize(replicas);
  }
  return mean;
}

Replicas simulate_patiently(const PreparedRun& run, JobPlan plan, int count, int jobs) {
  constexpr double ideal_lengths = 10;
  constexpr double faults_to_settle = 2000;
  const Seconds settling = std::min(longest_run, mtbf_of(run.faults.causes) * faults_to_settle);
  for (PhasePlan& phase : plan.phases)
    phase.window = std::min(phase.window, ideal_lengths * phase.ideal_length() + settling);
  return std::move(
      simulate_replicas(run.faults, {&plan, 1}, std::min(count, run.scenario.replicas), jobs).front());
}

int replicas_for_faults(const PreparedRun& run, double faults) {
  const double fewest = run.faults.operators.empty() ? 30 : 100;
  const double each = run.plan.ideal_length() / mtbf_of(run.faults.causes);
  return static_cast<int>(std::min<double>(run.scenario.replicas, std::max(fewest, faults / each)));
}

std::optional<RunBreakdown> time_for_work(const Replicas& sample, const Replicas& base) {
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
