#include "sim/study/decision/plan/work.hpp"

#include <set>

#include "models/facility/fabric_parts.hpp"
#include "models/training/framework.hpp"
#include "sim/step/shortcuts.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/study/run/run.hpp"
#include "sim/text/changes.hpp"

namespace trainsim {
namespace {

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

/// Of each phase.
struct ChosenLayouts {
  std::vector<LayoutChoice> layouts;
  StepResult step;  ///< The main phase's.
};

/// Throws if none fits. `experience` is of the main phase.
ChosenLayouts choose_layouts(const Scenario& scenario, int gpus, double slack, Experience& experience,
                             const StudyOptions& options) {
  ChosenLayouts chosen;
  for (const Phase& phase : scenario.phases) {
    if (phase.length.duration)
      throw InputError(
          "a phase has a duration, not an amount of work. Give it training.tokens or training.steps.");
    const bool is_main = &phase == &scenario.main();
    SearchRequest request(scenario, phase);
    request.allotted_gpus = gpus;
    request.batch_slack = slack;
    Experience none;
    const SearchOutcome found = search_nearly(request, is_main ? experience : none, {options.jobs});
    if (found.fastest.empty())
      throw InputError("no layout fits in memory on {}: the leanest needs {} a GPU.", counted(gpus, "GPU"),
                       show(found.best().bound.memory.reserved()));
    chosen.layouts.push_back(found.best());
    if (is_main) chosen.step = found.steps.front();
  }
  return chosen;
}

/// By the largest phase. Groups that stay in their NVLink domain may leave some nodes part full.
int nodes_used(Scenario scenario, const WorkChoices& choices) {
  choices.apply_to(scenario);
  std::size_t most = 0;
  for (const Phase& phase : scenario.phases) {
    std::set<int> nodes;
    for (const int gpu : scenario.deploy(phase.job).place())
      nodes.insert(scenario.platform->fabric.gpus[gpu].node);
    most = std::max(most, nodes.size());
  }
  return static_cast<int>(most);
}

PlannedWork figures_of(const RunOutcome& outcome, const PreparedRun& run, const WorkChoices& choices) {
  const Fabric& fabric = run.scenario.platform->fabric;
  PlannedWork work{{.nodes = fabric.node_count(),
                    .gpus = outcome.gpus.working,
                    .paid_gpus = outcome.gpus.paid,
                    .global_batch = run.scenario.main().job.training.global_batch,
                    .idle_nodes = choices.spare_nodes.value_or(
                        fabric.node_count() - ceil_div(outcome.gpus.working, fabric.gpus_per_node())),
                    .step = outcome.step.time,
                    .interval = outcome.step.time * outcome.saves[Store::shared]->every_steps,
                    .wall_time = outcome.run.wall_time,
                    .goodput = outcome.run.goodput.mean,
                    .mfu = outcome.step.mfu,
                    .peak = outcome.power.peak_facility,
                    .is_in_doubt = !run.scenario.checks_shortcuts && is_in_doubt(*run.main().step)},
                   choices};
  work.layout = outcome.choice.in_words();
  work.what = fmt::format("{} on {} {}", outcome.model->name, show_count(outcome.run.tokens.value_or(0)),
                          outcome.model->has_tokens ? "tokens" : "samples");
  for (const Warning& warning : outcome.warnings) {
    if (warning.concern != Concern::past_a_limit) work.warnings.push_back(message_of(warning));
  }
  return work;
}

/// A plan has no use for the other bases of recovery.
std::pair<WorkRun, LongRun> run_chosen(LoadedScenario loaded, const WorkChoices& choices,
                                       bool checks_shortcuts, const StepResult* known, int jobs) {
  loaded.other_recoveries.clear();
  loaded.scenario.checks_shortcuts = checks_shortcuts;
  const PreparedRun run(loaded.scenario, {jobs}, loaded.scenario.fold ? known : nullptr);
  const RunOutcome outcome = run_study(run, loaded, {jobs});
  return {{figures_of(outcome, run, choices), Piece::of(outcome, run.draw_steps({jobs}))}, outcome.run};
}

LoadedScenario with_choices(LoadedScenario loaded, const WorkChoices& choices) {
  choices.apply_to(loaded.scenario);
  for (const Phase& phase : loaded.scenario.phases)
    warn_of_refusals(phase.job, loaded.scenario.platform->gpu, loaded.reading);
  return loaded;
}

/// A vendor measured one design. Its others differ from that by as much as is predicted.
std::optional<Seconds> measured_step(const Plan& plan, const WorkRequest& request, Seconds predicted,
                                     const StudyOptions& options) {
  const Work& work = plan.work[request.sized.work];
  const auto measured = work.step_times.find(plan.offers[request.sized.offer].candidate);
  if (measured == work.step_times.end()) return std::nullopt;
  SizedWork first{request.first_offer, request.sized.work, request.sized.nodes, request.sized.is_alone};
  if (first.offer == request.sized.offer) return measured->second;
  Experience none;
  return measured->second *
         (predicted / choose_layouts(plan.load(first).scenario, *work.gpus, 0, none, options).step.time);
}

}  // namespace

double mean_nodes_down(const Scenario& scenario) {
  return scenario.recovery.mean_nodes_down(
      causes_for_job(scenario.failures, whole_fleet(scenario.failures, *scenario.platform)));
}

double tokens_of(const Phase& phase) {
  return phase.length.tokens.value_or(phase.length.steps.value_or(0) * phase.job.tokens_per_step());
}

Seconds usual_gpu_time(const Scenario& scenario) {
  const Gpu& gpu = scenario.platform->gpu;
  Seconds time;
  for (const Phase& phase : scenario.phases) {
    const Job& job = phase.job;
    const FlopRate peak = (gpu.bf16_flops + gpu.peak(job.training.precision)) / 2;
    const std::optional<TokenFlops> flops = job.work().flops(job.training);
    time +=
        flops ? (flops->matrices + flops->causal_attention) * tokens_of(phase) / (peak * usual_share_of_peak)
              : job.work().least_time(job.training, gpu) * (tokens_of(phase) / job.tokens_per_step());
  }
  return time;
}

LoadedScenario load_work(const Plan& plan, const SizedWork& sized, const WorkChoices& choices) {
  return with_choices(plan.load(sized), choices);
}

WorkRun run_work(const Plan& plan, const SizedWork& sized, const WorkChoices& choices, bool checks_shortcuts,
                 const StudyOptions& options) {
  return run_chosen(load_work(plan, sized, choices), choices, checks_shortcuts, nullptr, options.jobs).first;
}

WorkRun run_at_its_best(const Plan& plan, const WorkRequest& request, const StudyOptions& options) {
  const LoadedScenario loaded = plan.load(request.sized);
  const Scenario& scenario = loaded.scenario;
  const Fabric& fabric = scenario.platform->fabric;
  const Work& work = plan.work[request.sized.work];
  const bool chooses_spares = !work.gpus && scenario.recovery.spares.kind == Spares::Kind::unlimited;
  const int nodes = fabric.node_count() - ceil_div(request.held_gpus, fabric.gpus_per_node());

  Experience experience = request.experience;
  const auto run_with = [&](int reserved) {
    const int gpus = work.gpus.value_or(std::max(1, nodes - reserved) * fabric.gpus_per_node());
    const ChosenLayouts chosen = choose_layouts(
        scenario, gpus, work.gpus || work.keeps_its_batch ? 0 : batch_slack, experience, options);
    WorkChoices choices{chosen.layouts, {}, measured_step(plan, request, chosen.step.time, options)};
    if (chooses_spares) choices.spare_nodes = std::max(0, nodes - nodes_used(scenario, choices));
    auto ran = run_chosen(with_choices(loaded, choices), choices, request.checks_shortcuts, &chosen.step,
                          options.jobs);
    PlannedWork& planned = ran.first.work;
    if (choices.step_time && planned.mfu > 1)
      throw InputError(
          "its step_time of {} is faster than the GPUs' peak allows. Check it against the batch.",
          show(*choices.step_time));
    planned.is_alone = request.sized.is_alone;
    planned.experience = experience;
    return ran;
  };

  const auto [first, run] = run_with(work.gpus ? 0 : nodes_to_reserve(scenario));
  // The estimate leaves out faults that take many nodes, and spares that are in the wrong NVLink domain.
  const int more = run.spares_advice.nodes - first.work.idle_nodes;
  const double lost_to_shortage = run.share_of(RunPart::waiting_for_nodes) + run.share_of(RunPart::slowdown);
  if (!chooses_spares || more <= 0 || lost_to_shortage * nodes <= more) return first;
  try {
    const WorkRun second = run_with(first.work.idle_nodes + more).first;
    return second.piece.mean.whole() < first.piece.mean.whole() ? second : first;
  } catch (const InputError&) {
    return first;
  }
}

}  // namespace trainsim
