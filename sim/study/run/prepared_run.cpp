#include "sim/study/run/prepared_run.hpp"

#include <algorithm>
#include <boost/range/irange.hpp>
#include <numeric>
#include <tuple>

#include "models/facility/fabric_parts.hpp"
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

std::vector<PreparedPhase> with_layouts(Scenario main, const StudyOptions& options) {
  std::vector<Scenario> scenarios = std::exchange(main.other_phases, {});
  scenarios.insert(scenarios.begin() + main.phase, main);
  std::vector<PreparedPhase> phases;
  for (Scenario& scenario : scenarios) {
    if (scenario.freedom.layout) scenario = search_layouts(scenario, 1, options).best().applied_to(scenario);
    phases.push_back({std::move(scenario)});
  }
  return phases;
}

/// A kind of part that is down for less of the time cannot cost more goodput than that, and is not simulated.
bool is_often_lacking(FabricPart part, const FaultPlan& faults) {
  constexpr double telling_share = 0.001;
  double down = 0;
  for (const Cause& cause : faults.causes) {
    if (cause.lacking == part)
      down += cause.duration.value_or(faults.recovery.repair_of(cause).expected()) / cause.mtbf;
  }
  return down > telling_share;
}

/// The nodes that have to share an NVLink domain for the step to keep its speed.
int tight_nodes(const Scenario& scenario, const Fleet& fleet) {
  if (!scenario.has_model) return 1;
  const int in_a_domain =
      static_cast<int>(std::ranges::max(fleet.nodes_of[Scope::domain], {}, &std::vector<int>::size).size());
  return std::min(ceil_div(std::ranges::max(scenario.tight_groups()), fleet.gpus_per_node), in_a_domain);
}

}  // namespace

PreparedRun::PreparedRun(Scenario given, const StudyOptions& options, const StepResult* known)
    : main_(given.phase),
      phases(with_layouts(std::move(given), options)),
      scenario(phases[main_].scenario),
      step(phases[main_].step) {
  plan_faults();
  plan_units();
  simulate_steps(options, known);
  for (std::size_t index = 0; index < phases.size(); ++index) plan_phase(index);
  if (!plan.is_window() && plan.ideal_length() > longest_run)
    throw InputError(
        "{}: training: the job can never finish: it needs {} even without faults, past the limit of 100 "
        "years. Train less, or on more GPUs.",
        scenario.name, show(plan.ideal_length()));
  check_memory();
  check_time_limit();
  warn_of_loose_spares();
  spare_hopeless_replicas();
}

void PreparedRun::plan_faults() {
  const std::vector<int> gpus = scenario.place();
  faults.failures = &scenario.failures;
  faults.fleet = describe_fleet(scenario.platform->fabric, gpus);
  if (scenario.failures.follow_wiring())
    faults.fleet.parts = parts_in_use(*scenario.platform, faults.fleet, gpus, typical_gpu(gpus));
  faults.causes = causes_for_job(scenario.failures, faults.fleet);
  faults.spares = stock_of(scenario.recovery.spares);
  faults.seed = scenario.seed;
  faults.recovery = plan.recovery = resolved(scenario.recovery);
  if (plan.recovery.upkeep != scenario.recovery.upkeep)
    remarks.warn(Concern::no_effect, "recovery.upkeep",
                 "recovery.upkeep has no effect: with no failures, nothing stops the job.");
}

Recovery PreparedRun::resolved(Recovery recovery) const {
  if (!recovery.restart) recovery.restart = {usual_restart_time(faults.fleet.gpus)};
  if (mtbf_of(faults.causes) == forever) recovery.upkeep = {};
  return recovery;
}

SpareStock PreparedRun::stock_of(const Spares& spares) const {
  return {spares, faults.fleet, tight_nodes(scenario, faults.fleet)};
}

void PreparedRun::plan_units() {
  const Layout& layout = scenario.job.layout;
  const Recovery& recovery = scenario.recovery;
  plan.units = std::max(1, layout.data / replicas_per_unit(layout));
  if (recovery.policy == ShortagePolicy::heal) {
    const int most = std::min(plan.units, faults.fleet.nodes());
    if (recovery.replica_groups.value_or(2) > most)
      throw InputError(
          "{}: recovery.replica_groups: each group needs whole nodes and a whole copy of the model, and this "
          "job has room for {}. {}",
          scenario.name, most, most > 1 ? "Lower it." : "Use more replicas, or policy: wait.");
    plan.units = recovery.replica_groups.value_or(most);
    const int sharing = layout.sharding == Sharding::none ? 1
                        : layout.shard_group > 0          ? layout.shard_group
                                                          : layout.data;
    if (scenario.has_model && sharing > layout.data / plan.units)
      remarks.warn(Concern::doubtful_input, "parallelism.shard_group",
                   "a group can heal only from one that has the whole state, but that is sharded over {} "
                   "replicas and a "
                   "group has {}. Lower parallelism.shard_group to that, which takes more memory.",
                   sharing, layout.data / plan.units);
  }
  plan.nodes_per_unit = 1.0 * faults.fleet.nodes() / plan.units;
}

/// The share of the time that no restart or stall would be under way, if the faults were Poisson.
double PreparedRun::share_of_time_up() const {
  double under_way = 0;
  const Recovery& recovery = plan.recovery;
  for (const Cause& cause : faults.causes)
    under_way += (recovery.heals(cause) && !cause.effect->passes() ? recovery.regroup
                                                                   : recovery.mean_downtime(cause)) /
                 cause.mtbf;
  return std::exp(-under_way);
}

/// A job that never gets through a restart has faults without end to replay, and every replica says the same.
void PreparedRun::spare_hopeless_replicas() {
  constexpr double hopeless_goodput = 0.01;
  constexpr double enough_faults = 1e6;
  const bool is_poisson = !scenario.failures.trace && scenario.failures.weibull_shape == 1;
  if (!plan.is_window() || !is_poisson || share_of_time_up() > hopeless_goodput) return;
  const Seconds mtbf = mtbf_of(
      faults.causes, [](const Cause& cause) { return !cause.effect->only_slows && !cause.effect->degrades; });
  scenario.replicas = static_cast<int>(
      std::clamp(enough_faults / (plan.ideal_length() / mtbf), 1.0, 1.0 * scenario.replicas));
  remarks.warn(Concern::hopeless, "recovery.restart",
               "the job can never finish: it stops every {}, and getting going again takes {}. Simulated {}.",
               show(mtbf), show(mtbf * -std::log(std::max(share_of_time_up(), 1e-300))),
               counted(scenario.replicas, "replica"));
}

void PreparedRun::check_time_limit() const {
  const Recovery& recovery = plan.recovery;
  for (const PhasePlan& phase : plan.phases) {
    const SaveCycle& save = phase.saves[Store::shared];
    const Seconds needed =
        recovery.restart->median + save.load + phase.step + phase.evaluation.takes + save.durable_after;
    if (recovery.time_limit && *recovery.time_limit <= needed && *recovery.time_limit < plan.ideal_length())
      throw InputError(
          "{}: recovery.time_limit: the job can never finish: a restart, a load, a step{} and a save take "
          "{}. Lengthen it.",
          scenario.name, phase.evaluation.takes > Seconds() ? ", an evaluation" : "", show(needed));
  }
}

void PreparedRun::warn_of_loose_spares() {
  const SpareStock& stock = faults.spares;
  const Spares& spares = scenario.recovery.spares;
  if (spares.kind == Spares::Kind::placed || spares.count(faults.fleet).value_or(0) <= stock.idle_nodes ||
      stock.berths > stock.idle_berths)
    return;
  remarks.warn(Concern::no_effect, "recovery.spares",
               "the spares beyond the idle nodes stand in for nothing: {} nodes must share an NVLink domain "
               "here, so spares "
               "elsewhere count only in such groups. Add more, or write {{per_domain: N, domains: N}}.",
               stock.group);
}

void PreparedRun::check_memory() {
  bool all_fit = true;
  for (const PreparedPhase& phase : phases) {
    const Scenario& own = phase.scenario;
    if (!own.has_model) return;
    const Gpu& gpu = own.platform->gpu;
    const MemoryUse use = fullest_gpu(own, own.job);
    if (use.fits(gpu)) continue;
    all_fit = false;
    remarks.warn(Concern::does_not_fit, "parallelism",
                 "the layout{} does not fit in memory: it needs {} of tensors and {} for CUDA, NCCL and the "
                 "allocator's gaps, and a GPU has {}. {}",
                 phases.size() > 1 ? fmt::format(" of phase {}", &phase - phases.data() + 1) : "",
                 show(use.tensors()), show(use.reserve), show(gpu.memory), suggest_what_fits(own));
  }
  if (!all_fit || scenario.recovery.policy != ShortagePolicy::shrink) return;
  const auto counts = boost::irange(1, plan.units);
  const auto is_too_few = [&](int units) {
    const Job job = shrunk_to(scenario, units * replicas_per_unit(scenario.job.layout)).job;
    return !fullest_gpu(scenario, job).fits(scenario.platform->gpu);
  };
  plan.fewest_units =
      1 + static_cast<int>(std::partition_point(counts.begin(), counts.end(), is_too_few) - counts.begin());
}

void PreparedRun::simulate_steps(const StudyOptions& options, const StepResult* known) {
  // The states of the main phase other than health, and the causes that bring each about.
  std::vector<StepOptions> states;
  std::vector<std::optional<std::size_t>> state_of(faults.causes.size());
  for (std::size_t index = 0; const Cause& cause : faults.causes) {
    const bool is_cut_off =
        cause.lacking && faults.fleet.parts[*cause.lacking].is_vital && !cause.effect->only_slows;
    // Without a model, a straggler is taken to hold everything back in full.
    plan.speed_during.push_back(is_cut_off ? 0 : 1 / (1 + cause.slowdown));
    const StepOptions state{{cause.component, cause.slowdown},
                            cause.effect->only_slows ? std::nullopt : cause.lacking};
    if (cause.slowdown > 0 || (state.lacking && !is_cut_off && is_often_lacking(*state.lacking, faults))) {
      state_of[index] = std::ranges::find(states, state) - states.begin();
      if (state_of[index] == states.size()) states.push_back(state);
    }
    ++index;
  }
  if (!scenario.has_operations()) {
    if (std::ranges::any_of(states, [](const StepOptions& state) { return state.lacking.has_value(); }))
      remarks.warn(
          Concern::assumed, "model",
          "without a model, a job that runs on without a cable or a switch is taken to keep its speed.");
    return;
  }
  const bool shrinks =
      scenario.has_model && scenario.recovery.policy == ShortagePolicy::shrink && plan.units > 1;
  options.report("simulating the step", 0);
  const std::vector<StepResult> results = engine::map_in_workers(
      std::ssize(phases) + std::ssize(states) + (shrinks ? 1 : 0), options.jobs, [&](std::size_t index) {
        if (index == main_ && known != nullptr && !options.keep_timeline) return *known;
        if (index < phases.size())
          return simulate_step(phases[index].scenario,
                               {.keep_timeline = options.keep_timeline && index == main_});
        if (index < phases.size() + states.size())
          return simulate_step(scenario, states[index - phases.size()]);
        return simulate_step(shrunk_to(scenario, plan.units / 2 * replicas_per_unit(scenario.job.layout)));
      });
  const Seconds healthy = results[main_].time;
  for (std::size_t index = 0; index < state_of.size(); ++index) {
    if (state_of[index])
      plan.speed_during[index] = std::min(1.0, healthy / results[phases.size() + *state_of[index]].time);
  }
  if (shrinks) {
    plan.shrunk_to = std::floor(plan.units / 2.0) / plan.units;
    plan.shrunk_step_ratio = results.back().time / healthy;
  }
  for (std::size_t index = 0; index < phases.size(); ++index) {
    PreparedPhase& phase = phases[index];
    phase.step = results[index];
    phase.simulated_time = phase.step->time;
    if (index == main_) measure_tier_costs(scenario, *phase.step, options.jobs);
    if (phase.scenario.step_time) stretch_to(*phase.step, *phase.scenario.step_time);
  }
}

SavePlanner PreparedRun::save_planner(std::size_t phase) const {
  return {phases[phase].scenario.checkpoint,
          plan.recovery,
          faults.causes,
          faults.fleet,
          faults.spares,
          plan.units,
          plan.phases[phase].step,
          plan.phases[phase].evaluation};
}

void PreparedRun::plan_phase(std::size_t index) {
  PreparedPhase& phase = phases[index];
  const Scenario& own = phase.scenario;
  const RunLength& length = own.length;
  PhasePlan& planned = plan.phases.emplace_back();
  planned.step = phase.step_time();
  planned.window = length.duration.value_or(forever);
  if (!length.duration)
    planned.steps = length.steps ? *length.steps : std::ceil(*length.tokens / own.job.tokens_per_step());
  if (planned.window < planned.step)
    throw InputError("{}: training.duration: {} is shorter than one step, {}. Lengthen it.", scenario.name,
                     show(planned.window), show(planned.step));
  planned.evaluation = {std::max(1.0, std::round(own.evaluation.every.at(planned.step) / planned.step)),
                        own.evaluation.takes};
  if (own.has_model)
    phase.checkpoint_size =
        checkpoint_bytes_per_parameter(own.job.training.optimizer) * own.job.trained_parameters();
  const PerEnum<Store, TransferTimes> simulated = engine::in_worker([&] {
    return simulate_checkpoint(*own.platform, own.checkpoint, phase.checkpoint_size.value_or(Bytes()),
                               faults.fleet.gpus, faults.fleet.nodes());
  });
  planned.saves = save_planner(index).plan(simulated, own.has_model, remarks);
  if (index != main_) return;
  // A group fetches the whole state from another, over all its NICs.
  const Bandwidth fetching =
      std::max(own.platform->fabric.fastest(Tier::nic), gigabyte_per_second) * faults.fleet.gpus / plan.units;
  plan.load_from_peer = plan.recovery.load.value_or(phase.checkpoint_size.value_or(Bytes()) / fetching);
}

Site PreparedRun::site(int spare_nodes) const {
  return {*scenario.platform, paid_gpus(spare_nodes), faults.fleet.gpus,
          step ? step->power_load : std::vector{computing_load}};
}

int PreparedRun::paid_gpus(int spare_nodes) const {
  const Fabric& fabric = scenario.platform->fabric;
  // GPUs left over in the job's own nodes are no spares.
  const int extra_nodes = faults.fleet.nodes() + spare_nodes - fabric.node_count();
  return fabric.gpu_count() + std::max(0, extra_nodes) * fabric.gpus_per_node();
}

void PreparedRun::check_effort(int variants) const {
  const Seconds length = plan.ideal_length();
  const Seconds mtbf = mtbf_of(faults.causes);
  const double expected =
      (length / mtbf + length / plan.recovery.time_limit.value_or(forever)) * scenario.replicas * variants;
  if (expected <= limits::simulated_faults) return;
  if (!plan.is_window() && share_of_time_up() * longest_run < length)
    throw InputError(
        "{}: the job can never finish: a fault comes every {} and a restart takes {}. Lower one of them.",
        scenario.name, show(mtbf), show(plan.recovery.restart->mean()));
  throw InputError(
      "{}: simulation.replicas: about {} faults to replay is past the limit of {}. Use fewer replicas or a "
      "shorter run.",
      scenario.name, show_count(expected), show_count(limits::simulated_faults));
}

}  // namespace trainsim
