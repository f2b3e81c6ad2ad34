#include "models/limits.hpp"
#include "sim/formats/scenario/readers.hpp"

namespace trainsim {
namespace {

/// The scenario as one phase changes it.
Tree as_changed(Tree scenario, Tree phase, std::size_t index, Reading& reading) {
  const Section keys(phase, fmt::format("training.phases.{}", index), reading);
  for (const Tree& child : phase.children) {
    if (!is_listed(canonical(child.key), "model training parallelism checkpoint"))
      keys.fail(child.key, "cannot change in a phase. Keep to model, training, parallelism and checkpoint.");
  }
  const auto gives = [&](std::initializer_list<const char*> paths) {
    return std::ranges::any_of(paths, [&](const char* path) { return phase.at_path(path) != nullptr; });
  };
  if (!gives({"training.tokens", "training.steps", "training.duration"}))
    keys.fail("", "has no length. Add one, such as {training: {tokens: 1T}}.");
  if (gives({"training.phases", "training.start", "training.deadline"}))
    keys.fail("training", "phases, start and deadline are the whole run's. Move them out of the phase.");
  scenario.set("training.phases", Tree());
  if (gives({"parallelism.tensor", "parallelism.context", "parallelism.pipeline"}) &&
      scenario.at_path("parallelism.data") != nullptr)
    scenario.set("parallelism.data", Tree());
  // A step that was measured on one batch and layout says nothing of another.
  const bool changes_step =
      gives({"model", "parallelism", "training.global_batch", "training.sequence_length"});
  if (changes_step && scenario.at_path("training.step_time") != nullptr && !gives({"training.step_time"}))
    reading.warn(Concern::doubtful_input, "training.step_time",
                 "phase {} changes the job but keeps training.step_time. Give it its own.", index + 1);
  return merge(std::move(scenario), std::move(phase));
}

/// Lengths of different kinds can be ranked only once the steps are simulated, so there the first is taken.
std::size_t main_phase(const std::vector<Phase>& phases) {
  const auto work = [&](const Phase& phase) {
    const RunLength& length = phase.length;
    if (length.duration.has_value() != phases.front().length.duration.has_value()) return 0.0;
    return length.duration ? length.duration->value()
           : length.tokens ? *length.tokens
                           : *length.steps * phase.job.tokens_per_step();
  };
  return std::ranges::max_element(phases, {}, work) - phases.begin();
}

/// Adds what a later phase has that the first does not.
void note_differences(Reading& reading, const Reading& of_phase, std::size_t index,
                      std::size_t first_settings) {
  for (Setting setting : of_phase.settings) {
    const auto first = std::span(reading.settings).first(first_settings);
    const auto same = std::ranges::find(first, setting.key, &Setting::key);
    if (same != first.end() && same->agrees_with(setting)) continue;
    setting.key = fmt::format("training.phases.{}.{}", index, setting.key);
    reading.settings.push_back(setting);
  }
  for (Warning warning : of_phase.warnings) {
    if (reading.has(warning)) continue;
    warning.text.insert(0, fmt::format("phase {}: ", index + 1));
    warning.cures = cures_under(fmt::format("training.phases.{}", index), warning.cures);
    reading.warn(warning);
  }
}

}  // namespace

LoadedScenario read_phases(const Tree& scenario, const PhaseReader& read) {
  const Tree* list = scenario.at_path("training.phases");
  if (list == nullptr) return read(scenario, nullptr);
  Reading reading;
  const Section training(*scenario.find("training"), "training", reading);
  if (list->kind != Tree::Kind::list || list->children.empty() || std::ssize(list->children) > limits::phases)
    training.fail("phases", "takes a list of 1 to {}. Write one such as [{{training: {{tokens: 1T}}}}].",
                  limits::phases);
  for (const char* key : {"tokens", "steps", "duration"}) {
    if (const Tree* length = training.tree().find(key); length != nullptr && length->place.is_command_line())
      reading.warn(
          Concern::no_effect, training.path_of(key),
          "training.{0} has no effect: each phase has its own length. Set training.phases.0.training.{0}.",
          key);
  }
  LoadedScenario whole;
  std::vector<Phase>& phases = whole.scenario.phases;
  std::size_t first_settings = 0;
  for (std::size_t index = 0; index < list->children.size(); ++index) {
    const Tree& changes = list->children[index];
    const Tree tree = as_changed(scenario, changes, index, reading);
    try {
      if (index == 0) {
        whole = read(tree, nullptr);
        first_settings = whole.reading.settings.size();
      } else {
        const LoadedScenario later = read(tree, &whole.scenario);
        phases.push_back(later.scenario.main());
        note_differences(whole.reading, later.reading, index, first_settings);
      }
    } catch (const InputError& error) {
      throw error.met_in(fmt::format("phase {}", index + 1),
                         cures_under(fmt::format("training.phases.{}", index), error.cures));
    }
    phases.back().has_own_interval = changes.at_path("checkpoint.interval") != nullptr;
  }
  whole.reading.take_warnings(reading);
  whole.scenario.main_index = main_phase(phases);
  whole.scenario.lists_phases = true;
  return whole;
}

}  // namespace trainsim
