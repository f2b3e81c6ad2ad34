#include <numeric>

#include "sim/step/shortcuts.hpp"
#include "sim/study/run/prepared_run.hpp"
// The steps that a run needs simulated in detail: healthy, hindered and shrunk.

namespace trainsim {
namespace {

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
  for (CycleSpan& span : step.cycle_spans)
    std::tie(span.start, span.end) = std::pair(span.start * factor, span.end * factor);
  if (step.cycle) {
    for (Seconds& stage : step.cycle->stages.values) stage *= factor;
    step.cycle->trainer_waits *= factor;
    step.cycle->engines_wait *= factor;
  }
  step.time = time;
}

/// A kind of part that cannot cost more goodput than this, even if the step did nothing but use it, is not
/// simulated.
bool is_telling(FabricPart part, const FaultSetup& faults) {
  constexpr double telling_share = 0.001;
  double down = 0;
  for (const Cause& cause : faults.causes) {
    if (cause.lacking == part)
      down += cause.duration.value_or(faults.recovery.repair_of(cause).expected()) / cause.mtbf;
  }
  return std::min(down, 1.0) * faults.fleet.parts[part].carries > telling_share;
}

bool cuts_job_off(const Cause& cause, const Fleet& fleet) {
  return cause.lacking && fleet.parts[*cause.lacking].is_vital && !cause.effect->only_slows;
}

}  // namespace

int replicas_per_unit(const Layout& layout) {
  const int experts = layout.expert * layout.expert_tensor;
  return std::lcm(experts / std::gcd(experts, layout.tensor * layout.context),
                  layout.shard_group == layout.data ? 1 : std::max(layout.shard_group, 1));
}

Deployment PreparedRun::shrunk_to(int units) const {
  Deployment shrunk = scenario.deploy();
  Job& job = shrunk.job;
  const int replicas = units * replicas_per_unit(job.layout);
  job.training.global_batch = job.training.global_batch / job.layout.data * replicas;
  job.layout.data = replicas;
  job.layout.shard_group = std::min(job.layout.shard_group, replicas);
  return shrunk;
}

bool PreparedRun::may_shrink() const {
  const Recovery& recovery = scenario.recovery;
  return scenario.main().job.work().has_blocks() && recovery.policy == ShortagePolicy::shrink &&
         setup.units > 1 && recovery.spares.kind != Spares::Kind::unlimited &&
         mtbf_of(faults.causes) != forever;
}

/// Empty if the job stops, or keeps its speed.
std::optional<StepOptions> PreparedRun::state_during(const Cause& cause) const {
  const StepOptions state{{cause.component, cause.slowdown},
                          cause.effect->only_slows ? std::nullopt : cause.lacking};
  // A job so large is routed in a sample of its pods, which cannot show one part missing.
  if (cause.has_built_in_rate && faults.fleet.gpus > state.most_gpus_routed) return std::nullopt;
  const bool lacks =
      state.lacking && !cuts_job_off(cause, faults.fleet) && is_telling(*state.lacking, faults);
  return cause.slowdown > 0 || lacks ? std::optional(state) : std::nullopt;
}

void PreparedRun::simulate_steps(const StudyOptions& options, const StepResult* known) {
  if (!scenario.main().job.work().has_operations()) return;
  std::vector<std::function<StepResult()>> tasks;
  std::vector<std::size_t> unsimulated;
  for (std::size_t index = 0; index < phases.size(); ++index) {
    if (phases[index].step) continue;
    unsimulated.push_back(index);
    tasks.emplace_back([&, index] {
      const bool is_main = index == scenario.main_index;
      if (is_main && known != nullptr && !options.keep_timeline) return *known;
      return simulate_step(scenario.deploy(scenario.phases[index].job),
                           {.keep_timeline = options.keep_timeline && is_main});
    });
  }
  const std::size_t known_states = speeds_.size();
  for (const Cause& cause : faults.causes) {
    const std::optional<StepOptions> state = state_during(cause);
    if (!state || std::ranges::count(speeds_, *state, &StateSpeed::state) > 0) continue;
    speeds_.push_back({*state});
    tasks.emplace_back([this, state] { return simulate_step(scenario.deploy(), *state); });
  }
  const bool needs_shrunk_step = may_shrink() && !shrunk_step_ratio_;
  if (needs_shrunk_step) tasks.emplace_back([this] { return simulate_step(shrunk_to(setup.units / 2)); });
  if (tasks.empty()) return;

  options.report("simulating the step", 0);
  const std::vector<StepResult> results = engine::map_in_workers(static_cast<int>(tasks.size()), options.jobs,
                                                                 [&](int index) { return tasks[index](); });
  auto result = results.begin();
  for (const std::size_t index : unsimulated) {
    StepResult& step = phases[index].step.emplace(*result++);
    const Deployment deployment = scenario.deploy(scenario.phases[index].job);
    const bool is_main = index == scenario.main_index;
    if (scenario.checks_shortcuts && is_in_doubt(step) && !scenario.phases[index].step_time) {
      options.report("simulating congestion", 0);
      step = checked_step(deployment, std::move(step), {.keep_timeline = options.keep_timeline && is_main});
    }
    phases[index].simulated_time = step.time;
    if (scenario.phases[index].evaluation.samples > 0)
      phases[index].forward_pass =
          engine::in_worker([&] { return simulate_step(deployment, {.extent = Extent::forward_pass}).time; });
    if (is_main && scenario.checks_shortcuts) measure_tier_costs(deployment, step, options.jobs);
    if (const auto& measured = scenario.phases[index].step_time) stretch_to(step, *measured);
  }
  const Seconds healthy = main().step->quick_time;
  for (StateSpeed& each : std::span(speeds_).subspan(known_states))
    each.speed = std::min(1.0, healthy / (result++)->time);
  if (needs_shrunk_step) shrunk_step_ratio_ = result->time / healthy;
}

std::vector<Seconds> PreparedRun::draw_steps(const StudyOptions& options) const {
  constexpr int other_draws = 4;
  const Phase& phase = scenario.main();
  const bool is_random =
      phase.job.layout.placement != Placement::packed || scenario.platform->network.routing == Routing::ecmp;
  const bool depends_on_luck = is_random && phase.job.work().has_operations() && !phase.step_time;
  std::vector<Seconds> steps = engine::map_in_workers(
      depends_on_luck ? other_draws : 0, options.jobs,
      [&](int draw) {
        Deployment redrawn = scenario.deploy();
        redrawn.seed += draw + 1;
        // What the shortcuts missed in the first draw, they are taken to miss in each.
        return simulate_step(redrawn).time * (main().step->time / main().step->quick_time);
      },
      [&](int done) { options.report("drawing placements", 1.0 * done / other_draws); });
  steps.insert(steps.begin(), main_setup().step);
  return steps;
}

void PreparedRun::set_up_speeds() {
  for (const Cause& cause : faults.causes) {
    // Without a model, a straggler is taken to hold everything back in full.
    double& speed =
        setup.speed_during.emplace_back(cuts_job_off(cause, faults.fleet) ? 0 : 1 / (1 + cause.slowdown));
    const std::optional<StepOptions> state = state_during(cause);
    if (state && scenario.main().job.work().has_operations()) {
      speed = std::ranges::find(speeds_, *state, &StateSpeed::state)->speed;
    } else if (state && state->lacking && !cause.has_built_in_rate) {
      remarks.warn(
          Concern::assumed, "model",
          "without a model, a job that runs on without a cable or a switch is taken to keep its speed.");
    }
  }
}

}  // namespace trainsim
