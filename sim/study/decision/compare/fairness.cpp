#include "sim/keys/catalog.hpp"
#include "sim/study/decision/compare/compare.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

const Setting* setting_of(const ComparedRun& run, std::string_view key) {
  const auto found = std::ranges::find(run.settings, key, &Setting::key);
  return found == run.settings.end() ? nullptr : &*found;
}

bool agree_on(std::string_view key, const ComparedRun& first, const ComparedRun& second) {
  const Setting* one = setting_of(first, key);
  const Setting* other = setting_of(second, key);
  return one != nullptr && other != nullptr ? one->agrees_with(*other) : one == other;
}

/// Those that the user gave in either, and that are not the same in the other.
std::vector<std::string> keys_between(const ComparedRun& first, const ComparedRun& second) {
  std::vector<std::string> keys;
  for (const ComparedRun* run : {&first, &second}) {
    for (const Setting& setting : run->settings) {
      // Idle nodes change no step.
      const bool is_idle = setting.key == "platform.nodes" && first.gpus.working == second.gpus.working;
      if (setting.origin == Origin::user && !is_idle && !agree_on(setting.key, first, second))
        keys.push_back(setting.key);
    }
  }
  // An XML platform's wiring is in no key.
  if (first.fabric != second.fabric && first.gpus.working == second.gpus.working &&
      keys == std::vector<std::string>(keys.size(), "name"))
    keys.emplace_back("platform");
  return keys;
}

/// A value that is the same in both, and keeps a key in which they differ from having its effect.
std::optional<Warning> what_hides_the_difference(const ComparedRun& first, const ComparedRun& second) {
  const auto share = [&](std::string_view key) { return agree_on(key, first, second); };
  const Pins shared{.step = first.pins.step && share("training.step_time"),
                    .saves = first.pins.saves && second.pins.saves && first.saves == second.saves};
  const bool shares_sample_time = first.model && first.model->is_measured && share("model.time_per_sample");
  const bool shares_durations = first.has_recorded_durations && share("model.chakra");
  if (!shared.step && !shared.saves && !shares_sample_time && !shares_durations) return std::nullopt;

  const std::vector<std::string> keys = keys_between(first, second);
  Remarks found;
  warn_of_pins(found, keys, shared);
  const bool changes_gpu = std::ranges::any_of(keys, [](const std::string& key) {
    return key == "platform.gpu" || (key.starts_with("platform.gpu.") && key != "platform.gpu.memory");
  });
  if (changes_gpu && shares_sample_time && !first.pins.step)
    found.warn(
        Concern::unfair, "model.time_per_sample",
        "model.time_per_sample is the same on each GPU, which hides what the GPU does to the step. Give "
        "each design its own.");
  if (changes_gpu && shares_durations && !first.pins.step)
    found.warn(
        Concern::unfair, "model.chakra",
        "the traces have recorded durations, which hide what the GPU does to the step. Give the job as a "
        "model, or record it on each GPU.");
  return found.warnings.empty() ? std::nullopt : std::optional(found.warnings.front());
}

/// Whether designs that differ in this key alone always come out the same, to the last digit.
bool changes_nothing(const std::vector<ComparedRun>& designs, const Grid& grid, std::size_t axis) {
  std::map<std::pair<int, std::vector<std::string>>, const ComparedRun*> firsts;
  for (int index = 0; index < std::ssize(designs); ++index) {
    std::vector<std::string> others = grid.values(index % grid.size());
    others[axis].clear();
    const ComparedRun& design = designs[index];
    const ComparedRun& first = *firsts.try_emplace({index / grid.size(), others}, &design).first->second;
    if (static_cast<const RunFigures&>(first) != design || first.piece().steps != design.piece().steps ||
        first.warnings != design.warnings || (design.model && !first.choice.is_like(design.choice)))
      return false;
  }
  return firsts.size() < designs.size();
}

void warn_of_unfair_ground(CompareResult& result, const Grid& grid) {
  const std::vector<ComparedRun>& designs = result.designs;
  for (const ComparedRun& design : designs) {
    for (const ComparedRun* other = designs.data(); other != &design && !result.obstacle; ++other)
      result.obstacle = what_hides_the_difference(*other, design);
    // These hide only a part of the difference.
    const Pins shared{.mtbf = design.pins.mtbf && agree_on("failures.job_mtbf", designs.front(), design),
                      .saves = design.pins.saves && designs.front().pins.saves};
    if (shared.mtbf || shared.saves) warn_of_pins(result, keys_between(designs.front(), design), shared);
  }
  if (result.obstacle) result.warn(*result.obstacle);
  const auto any = [&](const std::function<bool(const ComparedRun&)>& holds) {
    return std::ranges::any_of(designs, holds);
  };
  for (std::size_t axis = 0; axis < grid.keys().size(); ++axis) {
    if (const std::string key = printable(grid.keys()[axis]); changes_nothing(designs, grid, axis))
      result.warn(
          Concern::no_effect, key,
          "{} changes nothing in these designs: it does not apply to them, or a measured value hides it.",
          key);
  }
  if (any([&](const ComparedRun& each) { return each.seed != designs.front().seed; }))
    result.warn(Concern::unfair, "simulation.seed",
                "the designs have different seeds, so they do not meet the same faults.");
  const auto parameters = [](const ComparedRun& each) { return each.model ? each.model->parameters : 0; };
  if (any([&](const ComparedRun& each) { return parameters(each) != parameters(designs.front()); }))
    result.warn(Concern::unfair, "model",
                "the designs train different models, so a token is not the same work in each.");
}

/// A layout that was written for one design may cost another more.
void warn_of_pinned_layouts(CompareResult& result, const Grid& grid, const DesignLoader& load,
                            const StudyOptions& options) {
  constexpr std::size_t most_searches = 16;
  constexpr double telling_tilt = 0.03;
  const auto varies_layout = [](const std::string& key) {
    return std::ranges::any_of(std::array{"parallelism", "training.micro_batch", "training.recompute"},
                               [&](const char* prefix) { return canonical(key).starts_with(prefix); });
  };
  const std::vector<ComparedRun>& designs = result.designs;
  std::vector<int> distinct;
  for (int index = 0; index < std::ssize(designs); ++index) {
    const auto is_same = [&](int other) {
      return designs[other].step.time == designs[index].step.time &&
             designs[other].gpus.total == designs[index].gpus.total;
    };
    if (designs[index].accuracy && designs[index].memory.fits == true &&
        std::ranges::none_of(distinct, is_same))
      distinct.push_back(index);
  }
  if (distinct.size() < 2 || std::ranges::any_of(grid.keys(), varies_layout)) return;
  if (distinct.size() > most_searches) {
    result.notes.emplace_back(
        "With so many designs, no search checks that their layouts suit them. Add --best-layouts to give "
        "each its own.");
    return;
  }

  std::vector<ScreenedLayout> best(distinct.size());
  std::vector<double> losses(distinct.size());
  study_each(std::ssize(distinct), options, "checking layouts", [&](int index, const StudyOptions& own) {
    const Scenario scenario = load(distinct[index]).scenario;
    if (scenario.main().open.layout) return;
    best[index] = quick_layout({scenario, scenario.main()}, {own.jobs});
    losses[index] = designs[distinct[index]].step.time / best[index].simulated - 1;
  });
  const double least = std::ranges::min(losses);
  for (std::size_t index = 0; index < distinct.size(); ++index) {
    if (losses[index] > least + telling_tilt)
      result.warn(Concern::unfair, "parallelism",
                  "{}: its pinned layout makes its step {} longer than {} would, and costs another design "
                  "only {}. Add --best-layouts.",
                  designs[distinct[index]].name, show_percent(losses[index], 0), best[index].in_words(),
                  show_percent(std::max(least, 0.0), 0));
  }
}

}  // namespace

void check_fairness(CompareResult& result, const Grid& grid, const DesignLoader& load,
                    const StudyOptions& options) {
  warn_of_unfair_ground(result, grid);
  if (!result.obstacle) warn_of_pinned_layouts(result, grid, load, options);
}

}  // namespace trainsim
