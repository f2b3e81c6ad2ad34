#include "sim/study/prepared_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/range/irange.hpp>
#include <numeric>
#include <tuple>

#include "models/input_error.hpp"
#include "models/workload/stage.hpp"
#include "sim/engine/worker.hpp"
#include "sim/formats/limits.hpp"
#include "sim/study/layout_search.hpp"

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
  for (TierLoad& tier : step.network.tiers.values) tier.mean_load /= factor;
  for (PassSpan& span : step.passes)
    std::tie(span.start, span.end) = std::pair(span.start * factor, span.end * factor);
  for (TrafficSpan& span : step.traffic)
    std::tie(span.start, span.end) = std::pair(span.start * factor, span.end * factor);
  step.time = time;
}

}  // namespace

PreparedRun::PreparedRun(Scenario given, const StudyOptions& options) : scenario(std::move(given)) {
  if (scenario.freedom.layout) choose_layout(options);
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
    throw InputError(fmt::format("{}: training.duration: {} is shorter than one step, {}. Lengthen it.",
                                 scenario.name, show(plan.window), show(plan.step)));
  if (!length.duration && plan.step * plan.steps > longest_run) {
    throw InputError(
        fmt::format("{}: training: the job can never finish: it needs {} even without faults, past the limit "
                    "of 100 years. Train less, or on more GPUs.",
                    scenario.name, show(plan.step * plan.steps)));
  }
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
  warnings.push_back(
      fmt::format("the job can never finish: it stops every {}, and a restart takes {}. Simulated {}.",
                  show(mtbf), show(plan.restart), counted(scenario.replicas, "replica")));
}

void PreparedRun::find_fewest_units() {
  if (scenario.recovery.policy != ShortagePolicy::shrink) return;
  const auto counts = boost::irange(1, plan.units);
  const auto is_too_few = [&](int units) {
    const Job job = shrunk_to(scenario, units * replicas_per_unit(scenario.job.layout)).job;
    return !fits(peak_memory(scenario, job), scenario.platform->gpu);
  };
  plan.fewest_units =
      1 + static_cast<int>(std::partition_point(counts.begin(), counts.end(), is_too_few) - counts.begin());
}

void PreparedRun::check_memory() {
  if (!scenario.has_model) return;
  const Gpu& gpu = scenario.platform->gpu;
  const Bytes peak = peak_memory(scenario, scenario.job);
  if (fits(peak, gpu)) return find_fewest_units();
  warnings.push_back(
      fmt::format("the layout does not fit in memory: it needs {} of tensors and {} for CUDA and NCCL, and a "
                  "GPU has {}. {}",
                  show(peak), show(reserved_memory), show(gpu.memory), suggest_what_fits(scenario)));
}

void PreparedRun::choose_layout(const StudyOptions& options) {
  const SearchOutcome found = search_layouts(scenario, 1, options);
  scenario = (found.fastest.empty() ? *found.screening.leanest : found.fastest.front()).applied_to(scenario);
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
        if (index == 0) return simulate_step(scenario, {.keep_timeline = options.detail});
        if (index > stragglers)
          return simulate_step(shrunk_to(scenario, plan.units / 2 * replicas_per_unit(scenario.job.layout)));
        const Cause& cause = faults.causes[slow_causes[index - 1]];
        return simulate_step(scenario, {.straggler = {cause.component, cause.slowdown}});
      });
  step = results.front();
  for (int index = 0; index < stragglers; ++index)
    plan.straggler_speed[slow_causes[index]] = std::min(1.0, step->time / results[index + 1].time);
  if (shrinks) {
    plan.shrunk_to = std::floor(plan.units / 2.0) / plan.units;
    plan.shrunk_step_ratio = results.back().time / step->time;
  }
  if (scenario.step_time) stretch_to(*step, *scenario.step_time);
  plan.step = step->time;
}

Seconds PreparedRun::mtbf_for(Store store) const {
  const Seconds saving = plan.saves[Store::shared].durable_after;
  const auto loses_work = [&](const Cause& cause) {
    return cause.effect->is_planned ? cause.notice < saving : !cause.effect->only_slows;
  };
  const Seconds any = mtbf_of(faults.causes, loses_work);
  if (store != Store::shared) return any;
  // Faults close together can still take every nearby copy; one in a hundred is an assumption.
  return std::min(100 * any, mtbf_of(faults.causes, [&](const Cause& cause) {
                    return loses_work(cause) &&
                           !nearby_copy_survives(cause, faults.recovery.repair_of(cause).takes_nodes(),
                                                 scenario.checkpoint);
                  }));
}

void PreparedRun::set_interval(SaveCycle& cycle, Seconds interval) const {
  // The next save waits until this one is durable.
  const double fewest = std::max(1.0, std::ceil((cycle.durable_after - cycle.cost) / plan.step - 1e-9));
  cycle.every_steps = std::max(fewest, std::round(interval / plan.step));
}

void PreparedRun::plan_saves() {
  const CheckpointPolicy& policy = scenario.checkpoint;
  if (scenario.has_model)
    checkpoint_size = checkpoint_bytes_per_parameter * scenario.job.trained_parameters();
  const PerEnum<Store, TransferTimes> simulated = engine::in_worker([&] {
    return simulate_checkpoint(*scenario.platform, policy, checkpoint_size.value_or(Bytes()),
                               faults.fleet.gpus, faults.fleet.nodes());
  });
  for (const Store store : {Store::shared, Store::local, Store::memory}) {
    const TierPolicy& tier = policy.tiers[store];
    if (!tier.enabled) continue;
    if (!scenario.has_model && !tier.stall)
      warnings.push_back(fmt::format(
          "without a model, a save to the {0} tier is taken as nearly free. Give checkpoint.tiers.{0}.stall.",
          name_of(store)));
    const TransferTimes& times = simulated[store];
    const bool is_async = policy.mode == SaveMode::async;
    SaveCycle& cycle = plan.saves[store];
    cycle.copies = tier.copies;
    cycle.stall = tier.stall.value_or(is_async ? times.snapshot : times.durable);
    const Seconds background = is_async && scenario.has_model ? times.durable - times.snapshot : Seconds();
    cycle.durable_after = std::max(cycle.stall, tier.durable_after.value_or(cycle.stall + background));
    cycle.cost = cycle.stall + (cycle.durable_after - cycle.stall) * policy.background_slowdown;
    const auto& measured = scenario.recovery.load;
    const bool takes_measured =
        measured && (store == Store::shared || !scenario.has_model || *measured < times.load);
    cycle.load = tier.load.value_or(takes_measured ? *measured : times.load);

    const Seconds interval = tier.interval.value_or(optimal_interval(mtbf_for(store), cycle.cost));
    set_interval(cycle, interval);
    if (tier.interval && interval != forever &&
        cycle.every_steps > std::max(1.0, std::round(interval / plan.step))) {
      warnings.push_back(fmt::format(
          "a {} save takes {} to become durable and the next waits for it, so the interval is {}, not {}.",
          name_of(store), show(cycle.durable_after), show(plan.step * cycle.every_steps), show(interval)));
    }
  }
}

JobPlan PreparedRun::plan_with_interval(Seconds interval) const {
  JobPlan changed = plan;
  set_interval(changed.saves[Store::shared], interval);
  return changed;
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
      exact_goodput(mtbf, plan.step, Seconds(), plan.restart) * longest_run < length) {
    throw InputError(fmt::format(
        "{}: the job can never finish: a fault comes every {} and a restart takes {}. Lower one of them.",
        scenario.name, show(mtbf), show(plan.restart)));
  }
  throw InputError(
      fmt::format("{}: simulation.replicas: about {} faults to replay is past the limit of {}. Use fewer "
                  "replicas or a shorter run.",
                  scenario.name, show_count(expected), show_count(limits::simulated_faults)));
}

}  // namespace trainsim
