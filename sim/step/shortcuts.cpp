#include "sim/step/shortcuts.hpp"

#include "models/limits.hpp"
#include "sim/engine/worker.hpp"

namespace trainsim {
namespace {

// Roughly the processor time, on the machine of docs/performance.md.
constexpr Seconds for_a_block_on_a_gpu = 25 * microsecond;
constexpr Seconds for_a_running_constraint = 0.01 * microsecond;

std::optional<StepResult> unfolded(Deployment deployment, StepOptions options, Seconds step,
                                   Seconds patience) {
  const Job& job = deployment.job;
  const Layout& layout = job.layout;
  const double blocks = 1.0 * job.work().cuts().depth() / layout.pipeline + 2 * layout.virtual_stages;
  if (layout.gpus() > limits::unfolded_gpus ||
      for_a_block_on_a_gpu * layout.gpus() * job.micro_batches() * blocks > patience)
    return std::nullopt;
  deployment.fold = false;
  options.allowance = {patience / for_a_running_constraint, step};
  return engine::in_worker([&]() -> std::optional<StepResult> {
    try {
      return simulate_step(deployment, options);
    } catch (const PastAllowance&) {
      return std::nullopt;
    }
  });
}

}  // namespace

// tools/bench/compare_folding.cpp counts what this misses.
bool is_in_doubt(const StepResult& step) {
  constexpr double telling_share = 0.02;
  return regime_of(step).folded > telling_share;
}

StepResult checked_step(const Deployment& deployment, StepResult step, StepOptions options,
                        Seconds patience) {
  if (!is_in_doubt(step)) return step;
  options.most_gpus_routed = limits::gpus;
  std::optional<StepResult> checked =
      step.is_sampled ? engine::in_worker([&] { return simulate_step(deployment, options); })
                      : unfolded(deployment, options, step.time, patience);
  if (!checked) return step;
  checked->quick_time = step.time;
  return *checked;
}

}  // namespace trainsim
