#include "sim/formats/launch/translation.hpp"
#include "sim/formats/logs/logs.hpp"
#include "sim/library/load.hpp"

namespace trainsim {
namespace {

void warn_of_other_runs(Remarks& remarks, const std::vector<LoggedSteps>& runs) {
  constexpr double alike = 0.02;
  const LoggedSteps& last = runs.back();
  const LoggedSteps& other = *std::ranges::max_element(
      runs, {}, [&](const LoggedSteps& each) { return std::abs(each.step_time / last.step_time - 1); });
  if (std::abs(other.step_time / last.step_time - 1) > alike)
    remarks.warn(Concern::unfair, "--training-log",
                 "{} holds {} runs, with steps of {} and {}. Only the last is fitted; give each a file of "
                 "its own to fit them all.",
                 last.file, runs.size() == 2 ? "two" : std::to_string(runs.size()), show(other.step_time),
                 show(last.step_time));
}

LoadedScenario as_logged(Tree scenario, const Translation& translation, const Scenario& given,
                         const std::string& file) {
  translation.apply_to(scenario, file);
  const std::int64_t gpus =
      translation.gpus.value_or(given.main().open.layout ? 0 : given.main().job.layout.gpus());
  if (gpus > 0 && scenario.at_path("parallelism.tensor") != nullptr) set_replicas(scenario, gpus, file);
  if (const Fabric& fabric = given.platform->fabric; gpus > fabric.gpu_count())
    scenario.set("platform.nodes",
                 Tree::scalar(std::to_string((gpus - 1) / fabric.gpus_per_node() + 1), Place::in({file})));
  return load_scenario(scenario);
}

void warn_of_differences(Remarks& remarks, const Translation& translation, const LoadedScenario& given,
                         const LoadedScenario& logged, const std::string& file) {
  const Written ours(given);
  const Written theirs(logged);
  for (const Translated& each : translation.keys) {
    const Setting* before = ours.setting(each.key);
    const Setting* after = theirs.setting(each.key);
    const bool is_gone =
        each.value == "null" && std::ranges::any_of(given.reading.settings, [&](const Setting& setting) {
          return setting.key.starts_with(each.key + ".");
        });
    if (is_gone ||
        (after != nullptr && (before == nullptr || (!before->agrees_with(*after) && before->text != "auto"))))
      remarks.warn(Concern::doubtful_input, each.key,
                   "{} has {}, so the fit takes {} as {}, where the scenario has {}.", file,
                   each.evidence.empty() ? "the framework's default" : each.evidence, each.key,
                   is_gone ? "absent" : each.value,
                   is_gone             ? "one"
                   : before != nullptr ? before->text
                                       : "none");
  }
  if (!given.scenario.main().open.layout &&
      logged.scenario.main().job.layout.gpus() != given.scenario.main().job.layout.gpus())
    remarks.warn(Concern::doubtful_input, "parallelism.data",
                 "{} has world_size = {}, so the fit takes that many GPUs, where the scenario has {}.", file,
                 logged.scenario.main().job.layout.gpus(), given.scenario.main().job.layout.gpus());
}

}  // namespace

void add_logged_run(Measurements& measurements, const Tree& scenario, const std::string& path) {
  const TrainingLog log = load_training_log(path);
  const std::string& file = log.arguments.file;
  if (log.runs.empty())
    throw InputError(
        "{}: has fewer than two reports of a step's time. Give a log of Megatron, NeMo or torchtitan that "
        "runs past its first report.",
        file);
  warn_of_other_runs(measurements, log.runs);
  const LoadedScenario given = load_scenario(scenario);
  Translation translation = translate(log.arguments, scenario);
  std::erase_if(translation.keys, [](const Translated& each) {
    return each.key == "training.steps" || each.key.starts_with("checkpoint.") ||
           each.key.starts_with("recovery.");
  });
  for (const std::string& setting : translation.not_modelled)
    measurements.warn(Concern::not_modelled, "--training-log", "{}", setting);
  if (given.scenario.main().job.reinforcement() != nullptr)
    throw InputError(
        "{}: a training log cannot fit reinforcement learning. Give the cycle that you measured as "
        "training.step_time.",
        given.scenario.name);
  LoadedScenario logged;
  try {
    logged = as_logged(scenario, translation, given.scenario, file);
  } catch (const InputError& error) {
    throw error.met_in("the scenario with the settings of " + file);
  }
  const Job& job = logged.scenario.main().job;
  if (!job.is_transformer() || logged.scenario.main().open.layout)
    throw InputError(
        "{}: a training log fits one layout of a transformer, and {} does not tell it all. Give the scenario "
        "the logged run's model and parallelism.",
        given.scenario.name, file);
  warn_of_differences(measurements, translation, given, logged, file);
  LoggedSteps steps = log.runs.back();
  if (std::exchange(steps.is_per_token, false)) steps.step_time *= job.tokens_per_step() / job.layout.gpus();
  measurements.runs.push_back({logged.scenario.deploy(), steps});
}

}  // namespace trainsim
