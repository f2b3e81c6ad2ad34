#include "sim/study/decision/compare/compare.hpp"

#include <set>

#include "models/limits.hpp"
#include "sim/keys/catalog.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/text/text.hpp"

namespace trainsim {
namespace {

constexpr int placement_draws = 5;

bool depends_on_luck(const Scenario& scenario) {
  const bool is_random = scenario.main().job.layout.placement != Placement::packed ||
                         scenario.platform->network.routing == Routing::ecmp;
  return is_random && scenario.main().job.work().has_operations() && !scenario.main().step_time;
}

/// The first draw is the one that `run` makes.
Design run_design(const LoadedScenario& loaded, const StudyOptions& options) {
  const PreparedRun run(loaded.scenario, options);
  Design design{run_study(run, loaded, options)};
  design.draws = engine::map_in_workers(depends_on_luck(run.scenario) ? placement_draws - 1 : 0, options.jobs,
                                        [&](int draw) {
                                          Deployment redrawn = run.scenario.deploy();
                                          redrawn.seed += draw + 1;
                                          return simulate_step(redrawn).time;
                                        });
  design.draws.insert(design.draws.begin(), run.main_setup().step);
  design.pins = Pins::of(run.scenario);
  return design;
}

std::vector<std::string> keys_that_differ(const std::vector<Design>& designs) {
  std::map<std::string, std::vector<const Setting*>> by_key;
  for (const Design& design : designs) {
    for (const Setting& setting : design.settings) by_key[setting.key].push_back(&setting);
  }
  std::vector<std::string> keys;
  for (const auto& [key, found] : by_key) {
    const auto agrees = [first = found.front()](const Setting* other) { return other->agrees_with(*first); };
    if (std::ranges::count_if(found, agrees) != std::ssize(designs)) keys.push_back(key);
  }
  return keys;
}

/// Whether designs that differ in this key alone always come out the same, to the last digit.
bool changes_nothing(const std::vector<Design>& designs, const Grid& grid, std::size_t axis) {
  std::map<std::pair<int, std::vector<std::string>>, const Design*> firsts;
  for (int index = 0; index < std::ssize(designs); ++index) {
    std::vector<std::string> others = grid.values(index % grid.size());
    others[axis].clear();
    const Design& design = designs[index];
    const Design& first = *firsts.try_emplace({index / grid.size(), others}, &design).first->second;
    if (static_cast<const RunFigures&>(first) != design || first.draws != design.draws ||
        first.warnings != design.warnings || (design.model && !first.choice.is_like(design.choice)))
      return false;
  }
  return firsts.size() < designs.size();
}

void warn_of_unfair_ground(CompareResult& result, const Grid& grid) {
  const std::vector<Design>& designs = result.designs;
  const std::vector<std::string> differing = keys_that_differ(designs);
  const auto differs = [&](const char* key) { return std::ranges::count(differing, key) > 0; };
  std::vector<std::string> varied = grid.keys().empty() ? differing : grid.keys();
  // An XML platform's wiring is in no key.
  if (varied == std::vector<std::string>{"name"}) varied = {"platform"};
  const auto any = [&](const std::function<bool(const Design&)>& holds) {
    return std::ranges::any_of(designs, holds);
  };
  for (const Design& design : designs) warn_of_pins(result, varied, design.pins);
  for (std::size_t axis = 0; axis < grid.keys().size(); ++axis) {
    if (const std::string key = printable(grid.keys()[axis]); changes_nothing(designs, grid, axis))
      result.warn(
          Concern::no_effect, key,
          "{} changes nothing in these designs: it does not apply to them, or a measured value hides it.",
          key);
  }
  if (any([](const Design& each) { return each.model && each.model->is_measured; }) &&
      differs("platform.gpu") && !differs("model.time_per_sample"))
    result.warn(Concern::unfair, "model.time_per_sample",
                "model.time_per_sample is the same in every design, which hides what the GPU does to the "
                "step. Give each design its own.");
  if (differs("simulation.seed"))
    result.warn(Concern::unfair, "simulation.seed",
                "the designs have different seeds, so they do not meet the same faults.");
  const auto parameters = [](const Design& each) { return each.model ? each.model->parameters : 0; };
  if (any([&](const Design& each) { return parameters(each) != parameters(designs.front()); }))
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
  const std::vector<Design>& designs = result.designs;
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
        "With so many designs, no search checks that their layouts suit them. --best-layouts does.");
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

Pins Pins::of(const Scenario& scenario) {
  const StorePolicy& shared = scenario.main().checkpoint.stores[Store::shared];
  const bool pins_save =
      shared.durable_after || (shared.stall && scenario.main().checkpoint.mode == SaveMode::sync);
  return {scenario.main().step_time.has_value(), scenario.failures.job_mtbf.has_value(),
          pins_save || scenario.recovery.load};
}

void warn_of_pins(Remarks& remarks, const std::vector<std::string>& varied_keys, const Pins& pins) {
  const auto hidden = [&](Pin pin, bool is_given) {
    const auto found = std::ranges::find_if(
        varied_keys, [&](const std::string& key) { return is_hidden_by(pin, canonical(key)); });
    return is_given && found != varied_keys.end() ? printable(*found) : "";
  };
  if (const std::string key = hidden(Pin::step, pins.step); !key.empty())
    remarks.warn({Concern::unfair,
                  "training.step_time",
                  fmt::format("training.step_time is pinned, which hides what {} does to the step.", key),
                  {{"Remove it", {{"training.step_time", "null"}}}}});
  if (const std::string key = hidden(Pin::mtbf, pins.mtbf); !key.empty())
    remarks.warn(Concern::unfair, "failures.job_mtbf",
                 "failures.job_mtbf is pinned, which hides what {} does to the fault rate. Give a rate for "
                 "each node instead.",
                 key);
  if (const std::string key = hidden(Pin::saves, pins.saves); !key.empty())
    remarks.warn(
        Concern::unfair, "checkpoint",
        "a measured save or load time is pinned, which hides what {} does until the store is too slow for "
        "that time. Remove checkpoint.stall, checkpoint.durable_after and recovery.load to compare stores.",
        key);
}

CompareResult compare_study(int scenarios, const Grid& grid, const DesignLoader& load,
                            const StudyOptions& options) {
  const int count = scenarios * grid.size();
  if (count < 2)
    throw InputError("compare needs two designs or more. Name another scenario, or add --vary KEY=A,B.");
  if (count > limits::compared_designs)
    throw InputError("{} designs is past the limit of {}. Use `trainsim sweep`.", count,
                     limits::compared_designs);
  // A mistake in the last design should not have to wait for the first ones.
  for (int index = 0; index < count; ++index) load(index);
  CompareResult result;
  std::vector<Design>& designs = result.designs;
  designs.resize(count);
  study_each(count, options, "simulating designs", [&](int index, const StudyOptions& own) {
    const LoadedScenario loaded = load(index);
    try {
      designs[index] = run_design(loaded, own);
    } catch (const InputError& error) {
      const std::string label = grid.label(index % grid.size());
      throw error.met_in(
          fmt::format("the design {}{}{}", loaded.scenario.name, label.empty() ? "" : ", ", label),
          error.cures);
    }
  });

  std::set<std::string> names;
  std::vector<std::pair<std::string, const Remarks*>> remarks;
  for (int index = 0; index < count; ++index) {
    std::string& name = designs[index].name;
    if (const std::string label = grid.label(index % grid.size()); !label.empty())
      name = scenarios == 1 ? label : fmt::format("{}, {}", name, label);
    if (!names.insert(name).second) name += fmt::format(" ({})", index + 1);
    remarks.emplace_back(name, &designs[index]);
  }
  result.warnings = gather_warnings(remarks);
  result.verdict = judge(designs);
  warn_of_unfair_ground(result, grid);
  warn_of_pinned_layouts(result, grid, load, options);
  return result;
}

}  // namespace trainsim
