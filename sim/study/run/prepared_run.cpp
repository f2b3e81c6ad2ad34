#include "sim/study/run/prepared_run.hpp"

#include <boost/range/irange.hpp>

#include "models/facility/fabric_parts.hpp"
#include "models/limits.hpp"
#include "models/training/optimizer.hpp"
#include "sim/run/trials.hpp"
#include "sim/study/layout/finalists.hpp"

namespace trainsim {
namespace {

/// The nodes that have to share an NVLink domain for the step to keep its speed.
int tight_nodes(const Scenario& scenario, const Fleet& fleet) {
  if (!scenario.main().job.work().has_blocks()) return 1;
  const int in_a_domain =
      static_cast<int>(std::ranges::max(fleet.nodes_of[Scope::domain], {}, &std::vector<int>::size).size());
  return std::min(ceil_div(std::ranges::max(scenario.deploy().tight_groups()), fleet.gpus_per_node),
                  in_a_domain);
}

}  // namespace

PreparedRun::PreparedRun(Scenario given, const StudyOptions& options, const StepResult* known)
    : scenario(std::move(given)), phases(scenario.phases.size()) {
  for (Phase& phase : scenario.phases) {
    if (phase.open.layout) phase.settle(search_layouts({scenario, phase}, 1, options).best());
  }
  set_up_faults(fleet_for(scenario.failures, *scenario.platform, scenario.deploy().place()));
  set_up_units();
  simulate_steps(options, known);
  choose_trials();
  check_memory();
  if (scenario.checks_shortcuts) warn_of_straddling();
}

PreparedRun::PreparedRun(Scenario changed, const PreparedRun& like, const StudyOptions& options)
    : scenario(std::move(changed)),
      phases(scenario.phases.size()),
      speeds_(like.speeds_),
      shrunk_step_ratio_(like.shrunk_step_ratio_) {
  for (std::size_t index = 0; index < phases.size(); ++index) {
    Phase& phase = scenario.phases[index];
    const LayoutChoice before = like.scenario.phases[index].job.choice();
    if (phase.open.layout) phase.settle(before);
    if (!phase.job.choice().is_like(before)) continue;
    phases[index].step = like.phases[index].step;
    phases[index].simulated_time = like.phases[index].simulated_time;
    phases[index].forward_pass = like.phases[index].forward_pass;
  }
  set_up_faults(like.faults.fleet);
  set_up_units();
  simulate_steps(options, nullptr);
  choose_trials();
}

Scenario PreparedRun::scenario_with(const Recovery& recovery) const {
  Scenario whole = scenario;
  whole.recovery = recovery;
  return whole;
}

void PreparedRun::set_up_faults(Fleet fleet) {
  faults.failures = &scenario.failures;
  faults.fleet = std::move(fleet);
  faults.causes = causes_for_job(scenario.failures, faults.fleet);
  faults.spares = {scenario.recovery.spares, faults.fleet, tight_nodes(scenario, faults.fleet)};
  faults.seed = scenario.seed;

  setup.varies[Practice::restart] = scenario.failures.has_spread && !scenario.recovery.restart;
  setup.varies[Practice::fix] = scenario.failures.has_spread && !scenario.recovery.fix;
  setup.varies[Practice::save] = scenario.failures.has_spread && scenario.main().job.work().has_blocks();
  for (const Cause& cause : faults.causes) {
    if (cause.varies_with) setup.varies[*cause.varies_with] = true;
  }
  Recovery recovery = scenario.recovery.with_usual_times(faults.fleet.gpus);
  recovery.settle_upkeep(faults.causes, remarks);
  faults.recovery = setup.recovery = recovery;
}

void PreparedRun::choose_trials() {
  set_up_speeds();
  set_up_shrinking();
  for (std::size_t index = 0; index < phases.size(); ++index) set_up_phase(index);
  if (!setup.is_window() && setup.ideal_length() > longest_run)
    throw InputError(Location{scenario.name}.at("training"),
                     "the job can never finish: it needs {} even without faults, past the limit of 100 "
                     "years. Train less, or on more GPUs.",
                     show(setup.ideal_length()));
  // The usual fix is that of runs of weeks. Nobody holds a short job's GPUs for longer than the job would
  // take.
  if (!scenario.recovery.fix) setup.recovery.longest_fix = setup.ideal_length();
  check_time_limit();
  warn_of_loose_spares();
  spare_hopeless_trials();
  faults.operators = draw_operators(faults, setup, scenario.trials);
}

void PreparedRun::set_up_units() {
  const Layout& layout = scenario.main().job.layout;
  const Recovery& recovery = scenario.recovery;
  // Traces do not tell which of their ranks could be done without.
  const bool is_whole =
      scenario.main().job.work().graph() != nullptr && recovery.policy != ShortagePolicy::heal;
  setup.units = is_whole ? 1 : std::max(1, layout.data / replicas_per_unit(layout));
  if (recovery.policy == ShortagePolicy::heal) {
    const int most = std::min(setup.units, faults.fleet.nodes());
    if (recovery.replica_groups.value_or(2) > most)
      throw InputError(Location{scenario.name}.at("recovery.replica_groups"),
                       "each group needs whole nodes and a whole copy of the model, and this "
                       "job has room for {}. {}",
                       most, most > 1 ? "Lower it." : "Use more replicas, or policy: wait.");
    setup.units = recovery.replica_groups.value_or(most);
    const int sharing = layout.sharding == Sharding::none ? 1
                        : layout.shard_group > 0          ? layout.shard_group
                                                          : layout.data;
    if (scenario.main().job.work().has_blocks() && sharing > layout.data / setup.units)
      remarks.warn(Concern::doubtful_input, "parallelism.shard_group",
                   "a group can heal only from one that has the whole state, but that is sharded over {} "
                   "replicas and a "
                   "group has {}. Lower parallelism.shard_group to that, which takes more memory.",
                   sharing, layout.data / setup.units);
  }
  const int training_nodes =
      layout.engines.are_apart()
          ? describe_fleet(scenario.platform->fabric, scenario.deploy().place_trainer()).nodes()
          : faults.fleet.nodes();
  setup.generators.first_node = training_nodes;
  setup.generators.nodes = faults.fleet.nodes() - training_nodes;
  setup.generators.nodes_per_engine =
      std::max(1, ceil_div(layout.engines.size(), faults.fleet.gpus_per_node));
  setup.nodes_per_unit = 1.0 * training_nodes / setup.units;
}

/// The share of the time that no restart or stall would be under way, if the faults were Poisson.
double PreparedRun::share_of_time_up() const {
  double under_way = 0;
  const Recovery& recovery = setup.recovery;
  for (const Cause& cause : faults.causes)
    under_way += (recovery.heals(cause) && !cause.effect->passes() ? recovery.regroup
                                                                   : recovery.mean_downtime(cause)) /
                 cause.mtbf;
  return std::exp(-under_way);
}

/// A job that never gets through a restart has faults without end to replay, and every trial says the same.
void PreparedRun::spare_hopeless_trials() {
  constexpr double hopeless_goodput = 0.01;
  constexpr double enough_faults = 1e6;
  const bool is_poisson = !scenario.failures.incident_list && scenario.failures.weibull_shape == 1;
  if (!setup.is_window() || !is_poisson || share_of_time_up() > hopeless_goodput) return;
  const Seconds mtbf = mtbf_of(
      faults.causes, [](const Cause& cause) { return !cause.effect->only_slows && !cause.effect->degrades; });
  scenario.trials =
      static_cast<int>(std::clamp(enough_faults / (setup.ideal_length() / mtbf), 1.0, 1.0 * scenario.trials));
  remarks.warn(Concern::hopeless, "recovery.restart",
               "the job can never finish: it stops every {}, and getting going again takes {}. Simulated {}.",
               show(mtbf), show(mtbf * -std::log(std::max(share_of_time_up(), 1e-300))),
               counted(scenario.trials, "trial"));
}

void PreparedRun::check_time_limit() const {
  const Recovery& recovery = setup.recovery;
  for (const PhaseSetup& phase : setup.phases) {
    const SaveCycle& save = phase.saves[Store::shared];
    const Seconds needed =
        recovery.restart->median + save.load + phase.step + phase.evaluation.takes + save.durable_after;
    if (recovery.time_limit && *recovery.time_limit <= needed && *recovery.time_limit < setup.ideal_length())
      throw InputError(Location{scenario.name}.at("recovery.time_limit"),
                       "the job can never finish: a restart, a load, a step{} and a save take "
                       "{}. Lengthen it.",
                       phase.evaluation.takes > Seconds() ? ", an evaluation" : "", show(needed));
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
  for (std::size_t index = 0; index < phases.size(); ++index) {
    const Deployment own = scenario.deploy(scenario.phases[index].job);
    if (!own.job.work().has_blocks()) return;
    const Gpu& gpu = own.platform->gpu;
    const MemoryUse use = fullest_gpu(own);
    if (use.fits(gpu)) continue;
    Warning warning =
        what_would_fit(own, fmt::format("the layout{} does not fit in memory: it needs {} of tensors and {} "
                                        "for CUDA, NCCL and the allocator's gaps, and a GPU has {}.",
                                        phases.size() > 1 ? fmt::format(" of phase {}", index + 1) : "",
                                        show(use.tensors()), show(use.reserve), show(gpu.memory)));
    if (scenario.lists_phases)
      warning.cures = cures_under(fmt::format("training.phases.{}", index), warning.cures);
    remarks.warn(warning);
  }
}

void PreparedRun::set_up_shrinking() {
  if (!may_shrink()) return;
  setup.shrunk_to = std::floor(setup.units / 2.0) / setup.units;
  setup.shrunk_step_ratio = *shrunk_step_ratio_;
  const auto is_too_few = [&](int units) { return !fits(shrunk_to(units)); };
  // A layout that does not fit at all has been warned of.
  if (is_too_few(setup.units)) return;
  const auto counts = boost::irange(1, setup.units);
  setup.fewest_units =
      1 + static_cast<int>(std::partition_point(counts.begin(), counts.end(), is_too_few) - counts.begin());
}

SavePlanner PreparedRun::save_planner(std::size_t phase) const {
  return {phases[phase].checkpoint,
          setup.recovery,
          faults.causes,
          faults.fleet,
          faults.spares,
          setup.units,
          setup.phases[phase].step,
          setup.phases[phase].evaluation,
          *scenario.platform,
          phases[phase].checkpoint_size};
}

void PreparedRun::set_up_phase(std::size_t index) {
  PreparedPhase& phase = phases[index];
  const Phase& own = scenario.phases[index];
  const RunLength& length = own.length;
  PhaseSetup& planned = setup.phases.emplace_back();
  planned.step = phase.step_time = phase.step ? phase.step->time : *own.step_time;
  planned.window = length.duration.value_or(forever);
  if (!length.duration)
    planned.steps = length.steps ? *length.steps : std::ceil(*length.tokens / own.job.tokens_per_step());
  if (planned.window < planned.step)
    throw InputError(Location{scenario.name}.at("training.duration"),
                     "{} is shorter than one step, {}. Lengthen it.", show(planned.window),
                     show(planned.step));
  planned.evaluation = {std::max(1.0, std::round(own.evaluation.every.at(planned.step) / planned.step)),
                        own.evaluation.takes};
  if (phase.forward_pass)
    planned.evaluation.takes += *phase.forward_pass * (planned.step / *phase.simulated_time) *
                                ceil_div(own.evaluation.samples, own.job.training.global_batch);
  if (own.job.work().has_blocks())
    phase.checkpoint_size = checkpoint_bytes_per_parameter(own.job.training) * own.job.parameters().trained;
  phase.checkpoint = own.checkpoint;
  if (StorePolicy& memory = phase.checkpoint.stores[Store::memory];
      setup.recovery.from_memory && !memory.enabled) {
    memory.enabled = true;
    memory.copies = 2;
  }
  planned.saves = save_planner(index).plan(remarks);
  planned.slower_save = save_planner(index).times_of(Store::shared, 2);
  if (index != scenario.main_index) return;
  if (phase.step && phase.step->cycle) {
    setup.generators.stages = phase.step->cycle->stages;
    setup.generators.overlap = lag_of(own.job) > 0;
  }
  // A group fetches the whole state from another, over all its NICs.
  const Bandwidth fetching = std::max(scenario.platform->fabric.fastest(Tier::nic), gigabyte_per_second) *
                             faults.fleet.gpus / setup.units;
  setup.load_from_peer = setup.recovery.load.value_or(phase.checkpoint_size.value_or(Bytes()) / fetching);
}

Site PreparedRun::site(int spare_nodes) const {
  return {*scenario.platform, paid_gpus(spare_nodes), faults.fleet.gpus,
          main().step ? main().step->power_load : std::vector{computing_load}};
}

int PreparedRun::paid_gpus(int spare_nodes) const {
  const Fabric& fabric = scenario.platform->fabric;
  // GPUs left over in the job's own nodes are no spares.
  const int extra_nodes = faults.fleet.nodes() + spare_nodes - fabric.node_count();
  return fabric.gpu_count() + std::max(0, extra_nodes) * fabric.gpus_per_node();
}

void PreparedRun::check_effort(int variants) const {
  const Seconds length = setup.ideal_length();
  const Seconds mtbf = mtbf_of(faults.causes);
  const double expected =
      (length / mtbf + length / setup.recovery.time_limit.value_or(forever)) * scenario.trials * variants;
  if (expected <= limits::simulated_faults) return;
  if (!setup.is_window() && share_of_time_up() * longest_run < length)
    throw InputError(
        "{}: the job can never finish: a fault comes every {} and a restart takes {}. Lower one of them.",
        scenario.name, show(mtbf), show(setup.recovery.restart->mean()));
  throw InputError(Location{scenario.name}.at("simulation.replicas"),
                   "about {} faults to replay is past the limit of {}. Use fewer trials or a "
                   "shorter run.",
                   show_count(expected), show_count(limits::simulated_faults));
}

}  // namespace trainsim
