#include "sim/study/run/prepared_run.hpp"

#include <algorithm>
#include <boost/range/irange.hpp>
#include <numeric>
#include <tuple>

#include "models/limits.hpp"
#include "models/training/optimizer.hpp"
#include "sim/study/layout/finalists.hpp"

namespace trainsim {
namespace {

/// Replicas leave together where they share experts or a shard group. A group of all of them is resharded.
int replicas_per_unit(const Layout& layout) {
  const int experts = layout.expert * layout.expert_tensor;
  return std::lcm(experts / std::gcd(experts, layout.tensor * layout.context),
                  layout.shard_group == layout.data ? 1 : std::max(layout.shard_group, 1));
}

/// Fewer replicas, each with the batch that it had.
Scenario shrunk_to(Scenario scenario, int replicas) {
  Job& job = scenario.job;
  job.training.global_batch = job.training.global_batch / job.layout.data * replicas;
  job.layout.data = replicas;
  job.layout.shard_group = std::min(job.layout.shard_group, replicas);
  return scenario;
}

void stretch_to(StepResult& step, Seconds time) {
  const double factor = time / step.time;
  for (Seconds& part : step.breakdown.values) part *= factor;
  for (TierLoad& tier : step.network.tiers.values) {
    tier.mean_load /= factor;
    tier.cost *= factor;
  }
  for (PassSpan& span : step.passes)
    std::tie(span.start, span.end) = std::pair(span.start * factor, span.end * factor);
  for (TrafficSpan& span : step.traffic)
    std::tie(span.start, span.end) = std::pair(span.start * factor, span.end * factor);
  step.time = time;
}

}  // namespace

PreparedRun::PreparedRun(Scenario given, const StudyOptions& options) : scenario(std::move(given)) {
  if (scenario.freedom.layout) {
    const SearchOutcome found = search_layouts(scenario, 1, options);
    scenario =
        (found.fastest.empty() ? *found.screening.leanest : found.fastest.front()).applied_to(scenario);
  }
  const Layout& layout = scenario.job.layout;
  faults.failures = &scenario.failures;
  faults.fleet = describe_fleet(scenario.platform->fabric, scenario.place());
  faults.causes = causes_for_job(scenario.failures, faults.fleet);
  faults.recovery = scenario.recovery;
  faults.seed = scenario.seed;

  plan.restart = scenario.recovery.restart.value_or(usual_restart_time(layout.gpus()));
  plan.units = std::max(1, layout.data / replicas_per_unit(layout));
  plan.nodes_per_unit = 1.0 * faults.fleet.nodes() / plan.units;
  simulate_steps(options);
  const RunLength& length = scenario.length;
  plan.window = length.duration.value_or(forever);
  if (!length.duration)
    plan.steps = length.steps ? *length.steps : std::ceil(*length.tokens / scenario.job.tokens_per_step());
  if (plan.window < plan.step)
    throw InputError("{}: training.duration: {} is shorter than one step, {}. Lengthen it.", scenario.name,
                     show(plan.window), show(plan.step));
  if (!length.duration && plan.step * plan.steps > longest_run)
    throw InputError(
        "{}: training: the job can never finish: it needs {} even without faults, past the limit of 100 "
        "years. Train less, or on more GPUs.",
        scenario.name, show(plan.step * plan.steps));
  plan_saves();
  check_memory();
  spare_hopeless_replicas();
}

/// A job that never gets through a restart has faults without end to replay, and every replica says the same.
void PreparedRun::spare_hopeless_replicas() {
  constexpr double hopeless_goodput = 0.01;
  constexpr double enough_faults = 1e6;
  const Seconds mtbf = mtbf_of(faults.causes, [](const Cause& cause) { return !cause.effect->only_slows; });
  const bool is_poisson = !scenario.failures.trace && scenario.failures.weibull_shape == 1;
  if (plan.window == forever || !is_poisson || std::exp(-(plan.restart / mtbf)) > hopeless_goodput) return;
  scenario.replicas =
      static_cast<int>(std::clamp(enough_faults / (plan.window / mtbf), 1.0, 1.0 * scenario.replicas));
  remarks.warn(Concern::hopeless, "recovery.restart",
               "the job can never finish: it stops every {}, and a restart takes {}. Simulated {}.",
               show(mtbf), show(plan.restart), counted(scenario.replicas, "replica"));
}

void PreparedRun::find_fewest_units() {
  if (scenario.recovery.policy != ShortagePolicy::shrink) return;
  const auto counts = boost::irange(1, plan.units);
  const auto is_too_few = [&](int units) {
    const Job job = shrunk_to(scenario, units * replicas_per_unit(scenario.job.layout)).job;
    return !fullest_gpu(scenario, job).fits(scenario.platform->gpu);
  };
  plan.fewest_units =
      1 + static_cast<int>(std::partition_point(counts.begin(), counts.end(), is_too_few) - counts.begin());
}

void PreparedRun::check_memory() {
  if (!scenario.has_model) return;
  const Gpu& gpu = scenario.platform->gpu;
  const MemoryUse use = fullest_gpu(scenario, scenario.job);
  if (use.fits(gpu)) return find_fewest_units();
  remarks.warn(Concern::does_not_fit, "parallelism",
               "the layout does not fit in memory: it needs {} of tensors and {} for CUDA, NCCL and the "
               "allocator's gaps, and a GPU has {}. {}",
               show(use.tensors()), show(use.reserve), show(gpu.memory), suggest_what_fits(scenario));
}

void PreparedRun::simulate_steps(const StudyOptions& options) {
  // Without a model, a straggler is taken to hold everything back in full.
  for (const Cause& cause : faults.causes) plan.straggler_speed.push_back(1 / (1 + cause.slowdown));
  if (!scenario.has_model) {
    plan.step = *scenario.step_time;
    return;
  }
  std::vector<std::size_t> slow_causes;
  for (std::size_t index = 0; index < faults.causes.size(); ++index) {
    if (faults.causes[index].slowdown > 0) slow_causes.push_back(index);
  }
  const int stragglers = static_cast<int>(slow_causes.size());
  const bool shrinks = scenario.recovery.policy == ShortagePolicy::shrink && plan.units > 1;
  options.report("simulating the step", 0);
  const std::vector<StepResult> results =
      engine::map_in_workers(1 + stragglers + (shrinks ? 1 : 0), options.jobs, [&](int index) {
        if (index == 0) return simulate_step(scenario, {.keep_timeline = options.keep_timeline});
        if (index > stragglers)
          return simulate_step(shrunk_to(scenario, plan.units / 2 * replicas_per_unit(scenario.job.layout)));
        const Cause& cause = faults.causes[slow_causes[index - 1]];
        return simulate_step(scenario, {.straggler = {cause.component, cause.slowdown}});
      });
  step = results.front();
  measure_tier_costs(scenario, *step, options.jobs);
  for (int index = 0; index < stragglers; ++index)
    plan.straggler_speed[slow_causes[index]] = std::min(1.0, step->time / results[index + 1].time);
  if (shrinks) {
    plan.shrunk_to = std::floor(plan.units / 2.0) / plan.units;
    plan.shrunk_step_ratio = results.back().time / step->time;
  }
  if (scenario.step_time) stretch_to(*step, *scenario.step_time);
  plan.step = step->time;
}

void PreparedRun::plan_saves() {
  const CheckpointPolicy& policy = scenario.checkpoint;
  if (scenario.has_model)
    checkpoint_size =
        checkpoint_bytes_per_parameter(scenario.job.training.optimizer) * scenario.job.trained_parameters();
  const PerEnum<Store, TransferTimes> simulated = engine::in_worker([&] {
    return simulate_checkpoint(*scenario.platform, policy, checkpoint_size.value_or(Bytes()),
                               faults.fleet.gpus, faults.fleet.nodes());
  });
  plan.saves = save_planner().plan(simulated, scenario.has_model, remarks);
}

Site PreparedRun::site(const Spares& spares) const {
  return {*scenario.platform, paid_gpus(spares), faults.fleet.gpus,
          step ? step->power_load : std::vector{computing_load}};
}

int PreparedRun::paid_gpus(const Spares& spares) const {
  const Fabric& fabric = scenario.platform->fabric;
  // GPUs left over in the job's own nodes are no spares.
  const int extra_nodes = faults.fleet.nodes() + spares.count(faults.fleet).value_or(0) - fabric.node_count();
  return fabric.gpu_count() + std::max(0, extra_nodes) * fabric.gpus_per_node();
}

void PreparedRun::check_effort(int variants) const {
  const Seconds length = plan.window != forever ? plan.window : plan.step * plan.steps;
  const Seconds mtbf = mtbf_of(faults.causes, [](const Cause&) { return true; });
  const double expected = length / mtbf * scenario.replicas * variants;
  if (expected <= limits::simulated_faults) return;
  if (plan.window == forever &&
      exact_goodput(mtbf, plan.step, Seconds(), plan.restart) * longest_run < length)
    throw InputError(
        "{}: the job can never finish: a fault comes every {} and a restart takes {}. Lower one of them.",
        scenario.name, show(mtbf), show(plan.restart));
  throw InputError(
      "{}: simulation.replicas: about {} faults to replay is past the limit of {}. Use fewer replicas or a "
      "shorter run.",
      scenario.name, show_count(expected), show_count(limits::simulated_faults));
}

}  // namespace trainsim
