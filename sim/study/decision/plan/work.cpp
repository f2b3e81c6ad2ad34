#include "models/facility/fabric_parts.hpp"
#include "models/training/framework.hpp"
#include "sim/study/decision/plan/design.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/study/run/run.hpp"
#include "sim/text/changes.hpp"

namespace trainsim {
namespace {

/// How far the batch of work on the whole cluster may move.
constexpr double batch_slack = 0.25;

/// The nodes to keep idle: the user's, or else as many as lose the least, between their idling and the wait
/// when they run out.
int nodes_to_reserve(const Scenario& scenario) {
  const Fabric& fabric = scenario.platform->fabric;
  const Spares& spares = scenario.recovery.spares;
  if (const auto pinned = spares.count(whole_fleet({}, *scenario.platform)))
    return spares.kind == Spares::Kind::placed && spares.domains == 0 ? 0 : *pinned;
  const double down = mean_nodes_down(scenario);
  if (down <= 0) return 0;
  const auto output = [&](int spare) {
    return (fabric.node_count() - spare) * share_of_time_covered(down, spare);
  };
  int best = static_cast<int>(std::min(down, fabric.node_count() - 1.0));
  while (best + 1 < fabric.node_count() && output(best + 1) > output(best)) ++best;
  return best;
}

/// Of each phase. Throws if none fits.
std::vector<LayoutChoice> choose_layouts(const Scenario& scenario, int gpus, double slack,
                                         const StudyOptions& options) {
  std::vector<LayoutChoice> layouts;
  for (const Phase& phase : scenario.phases) {
    if (phase.length.duration)
      throw InputError(
          "a phase has a duration, not an amount of work. Give it training.tokens or training.steps.");
    SearchRequest request(scenario, phase);
    request.allotted_gpus = gpus;
    request.batch_slack = slack;
    const ScreenedLayout best = quick_layout(request, options);
    if (best.simulated == forever)
      throw InputError("no layout fits in memory on {}: the leanest needs {} a GPU.", counted(gpus, "GPU"),
                       show(best.bound.memory.reserved()));
    layouts.push_back(best);
  }
  return layouts;
}

WorkFigures figures_of(const RunOutcome& outcome, const Scenario& scenario, const WorkChoices& choices) {
  const Fabric& fabric = scenario.platform->fabric;
  WorkFigures work{
      choices,
      outcome.choice.in_words(),
      {.nodes = fabric.node_count(),
       .gpus = outcome.gpus.working,
       .global_batch = scenario.main().job.training.global_batch,
       .idle_nodes = fabric.node_count() - ceil_div(outcome.gpus.working, fabric.gpus_per_node()),
       .fits = outcome.memory.fits == true,
       .step = outcome.step.time,
       .interval = outcome.step.time * outcome.saves[Store::shared]->every_steps,
       .wall_time = outcome.run.wall_time,
       .goodput = outcome.run.goodput.mean,
       .mfu = outcome.step.mfu,
       .capex = outcome.cost.capex,
       .peak = outcome.power.peak_facility},
      {},
      outcome.step_error(),
      {}};
  const double mean_stretch = spread_of(outcome.lucks, &Luck::operators_stretch).mean;
  for (const Luck& luck : outcome.lucks)
    work.wall_times.push_back(
        {luck.wall_time, outcome.run.wall_time.mean * luck.operators_stretch / mean_stretch});
  for (const Warning& warning : outcome.warnings) {
    if (warning.concern != Concern::past_a_limit) work.warnings.push_back(message_of(warning));
  }
  return work;
}

/// A plan has no use for the other bases of recovery.
std::pair<WorkFigures, LongRun> run_chosen(const Plan& plan, const SizedWork& sized,
                                           const WorkChoices& choices, const StudyOptions& options) {
  LoadedScenario loaded = load_work(plan, sized, choices);
  loaded.other_recoveries.clear();
  const RunOutcome outcome = run_study(loaded, {options.jobs});
  return {figures_of(outcome, loaded.scenario, choices), outcome.run};
}

}  // namespace

double mean_nodes_down(const Scenario& scenario) {
  return scenario.recovery.mean_nodes_down(
      causes_for_job(scenario.failures, whole_fleet(scenario.failures, *scenario.platform)));
}

LoadedScenario load_work(const Plan& plan, const SizedWork& sized, const WorkChoices& choices) {
  LoadedScenario loaded = plan.load(sized);
  choices.apply_to(loaded.scenario);
  for (const Phase& phase : loaded.scenario.phases)
    warn_of_refusals(phase.job, loaded.scenario.platform->gpu, loaded.reading);
  return loaded;
}

WorkFigures run_work(const Plan& plan, const SizedWork& sized, const WorkChoices& choices,
                     const StudyOptions& options) {
  return run_chosen(plan, sized, choices, options).first;
}

WorkFigures run_work_at_its_best(const Plan& plan, const SizedWork& sized, const StudyOptions& options) {
  const Scenario scenario = plan.load(sized).scenario;
  const Fabric& fabric = scenario.platform->fabric;
  const std::optional<int> own_gpus = plan.work[sized.work].gpus;
  const bool chooses_spares = !own_gpus && scenario.recovery.spares.kind == Spares::Kind::unlimited;

  const auto run_with = [&](int reserved) {
    const int gpus = own_gpus.value_or(std::max(1, fabric.node_count() - reserved) * fabric.gpus_per_node());
    WorkChoices choices{choose_layouts(scenario, gpus, own_gpus ? 0 : batch_slack, {options.jobs})};
    int used = 0;
    for (const LayoutChoice& choice : choices.layouts) used = std::max(used, choice.layout.gpus());
    if (chooses_spares) choices.spare_nodes = fabric.node_count() - ceil_div(used, fabric.gpus_per_node());
    return run_chosen(plan, sized, choices, options);
  };

  const auto [first, run] = run_with(own_gpus ? 0 : nodes_to_reserve(scenario));
  // The estimate leaves out faults that take many nodes, and spares that are in the wrong NVLink domain.
  const int more = run.spares_advice.nodes - first.is.idle_nodes;
  const double lost_to_shortage = run.share_of(RunPart::waiting_for_nodes) + run.share_of(RunPart::slowdown);
  if (!chooses_spares || more <= 0 || lost_to_shortage * fabric.node_count() <= more) return first;
  try {
    const WorkFigures second = run_with(first.is.idle_nodes + more).first;
    return second.is.wall_time.mean < first.is.wall_time.mean ? second : first;
  } catch (const InputError&) {
    return first;
  }
}

SizedWork work_of(const Plan& plan, const PlannedDesign& design, int work) {
  const WorkFigures& figures = design.work[work];
  return {design.is.offer, work, figures.is.nodes, plan.work[work].gpus.has_value()};
}

}  // namespace trainsim
