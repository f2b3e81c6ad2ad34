#include "sim/study/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "models/input_error.hpp"
#include "sim/engine/worker.hpp"
#include "sim/formats/limits.hpp"
#include "sim/study/run.hpp"
#include "sim/study/verdict.hpp"

namespace trainsim {
namespace {

constexpr int draws = 5;

bool depends_on_luck(const Scenario& scenario) {
  const bool is_random = scenario.job.layout.placement != Placement::packed ||
                         scenario.platform->network.routing == Routing::ecmp;
  return is_random && scenario.has_model && !scenario.step_time;
}

/// The first draw is the one that `run` makes.
Json run_design(const Tree& tree, const StudyOptions& options) {
  const LoadedScenario loaded = load_scenario(tree);
  const PreparedRun run(loaded.scenario, options);
  Json result = run_study(run, loaded.reading, options);
  result["step"]["draws_s"] = {run.plan.step.value()};
  for (const Seconds time :
       engine::map_in_workers(depends_on_luck(run.scenario) ? draws - 1 : 0, options.jobs, [&](int draw) {
         Scenario redrawn = run.scenario;
         redrawn.seed += draw + 1;
         return simulate_step(redrawn).time;
       })) {
    result["step"]["draws_s"].push_back(time.value());
  }
  result["detail"]["settings"] = settings_json(loaded.reading);
  result["detail"]["pins_mtbf"] = run.scenario.failures.job_mtbf.has_value();
  return result;
}

std::vector<std::string> keys_that_differ(const Json& results) {
  std::map<std::string, std::vector<std::string>> values;
  for (const Json& result : results) {
    for (const Json& setting : result["detail"]["settings"])
      values[setting["key"]].push_back(setting["value"]);
  }
  std::vector<std::string> keys;
  for (const auto& [key, found] : values) {
    if (std::ranges::count(found, found.front()) != std::ssize(results)) keys.push_back(key);
  }
  return keys;
}

bool starts_with_any(const std::string& key, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return canonical(key).starts_with(prefix); });
}

/// Whether designs that differ in this key alone always come out the same, to the last digit.
bool changes_nothing(const Json& results, const Grid& grid, std::size_t axis) {
  std::map<std::pair<int, std::vector<std::string>>, Json> outcomes;
  for (int design = 0; design < std::ssize(results); ++design) {
    std::vector<std::string> others = grid.values(design % grid.size());
    others[axis].clear();
    Json outcome = results[design];
    for (const char* key : {"name", "detail", "parallelism", "training"}) outcome.erase(key);
    if (outcomes.try_emplace({design / grid.size(), others}, outcome).first->second != outcome) return false;
  }
  return outcomes.size() < results.size();
}

void warn_of_unfair_ground(Json& result, const Grid& grid) {
  const Json results = result["results"];
  std::vector<std::string> varied = grid.keys();
  const std::vector<std::string> differing = keys_that_differ(results);
  if (varied.empty()) varied = differing;
  // An XML platform's wiring is in no key.
  if (varied == std::vector<std::string>{"name"}) varied = {"platform"};
  const auto any = [&](const char* section, const char* key) {
    return std::any_of(results.begin(), results.end(),
                       [&](const Json& each) { return each[section][key] == true; });
  };
  warn_of_pins(result, varied, any("step", "is_measured"), any("detail", "pins_mtbf"));
  for (std::size_t axis = 0; axis < grid.keys().size(); ++axis) {
    if (changes_nothing(results, grid, axis))
      add_warning(
          result,
          fmt::format(
              "{} changes nothing in these designs: it does not apply to them, or a measured value hides it.",
              printable(grid.keys()[axis])));
  }
  if (any("model", "is_measured") && std::ranges::count(differing, "platform.gpu") > 0 &&
      std::ranges::count(differing, "model.time_per_sample") == 0)
    add_warning(result,
                "model.time_per_sample is the same in every design, which hides what the GPU does to the "
                "step. Give each design its own.");
  if (std::ranges::count(differing, "simulation.seed") > 0)
    add_warning(result, "the designs have different seeds, so they do not meet the same faults.");
  if (std::any_of(results.begin(), results.end(), [&](const Json& each) {
        return each["model"]["parameters"] != results[0]["model"]["parameters"];
      })) {
    add_warning(result, "the designs train different models, so a token is not the same work in each.");
  }
}

}  // namespace

void warn_of_pins(Json& result, const std::vector<std::string>& varied_keys, bool pins_step, bool pins_mtbf) {
  const auto hidden = [&](std::initializer_list<std::string_view> prefixes,
                          std::initializer_list<std::string_view> except) {
    return std::ranges::find_if(varied_keys, [&](const std::string& key) {
      return starts_with_any(key, prefixes) && !starts_with_any(key, except);
    });
  };
  const auto by_step = hidden(
      {"platform", "parallelism", "model", "training"},
      {"platform.cost", "platform.power", "platform.storage", "training.step_time", "training.duration",
       "training.tokens", "training.steps", "training.start", "training.deadline"});
  if (pins_step && by_step != varied_keys.end()) {
    add_warning(result, fmt::format("training.step_time is pinned, which hides what {} does to the step. "
                                    "Remove it with --set training.step_time=null.",
                                    printable(*by_step)));
  }
  const auto by_mtbf =
      hidden({"platform.nodes", "platform.gpu", "parallelism.data", "failures.causes"}, {"platform.gpu."});
  if (pins_mtbf && by_mtbf != varied_keys.end()) {
    add_warning(result, fmt::format("failures.job_mtbf is pinned, which hides what {} does to the fault "
                                    "rate. Give a rate for each node instead.",
                                    printable(*by_mtbf)));
  }
}

Json compare_study(const std::vector<Tree>& scenarios, const Grid& grid, const StudyOptions& options) {
  const int count = static_cast<int>(scenarios.size()) * grid.size();
  if (count < 2)
    throw InputError("compare needs two designs or more. Name another scenario, or add --vary KEY=A,B.");
  if (count > limits::compared_designs)
    throw InputError(fmt::format("{} designs is past the limit of {}. Use `trainsim sweep`.", count,
                                 limits::compared_designs));
  const auto tree_of = [&](int design) {
    return grid.apply(scenarios[design / grid.size()], design % grid.size());
  };
  // A mistake in the last design should not have to wait for the first ones.
  for (int design = 0; design < count; ++design) load_scenario(tree_of(design));

  Json results = map_json(count, options, "simulating designs", [&](int design) {
    return run_design(tree_of(design),
                      {.jobs = count < 2 * options.jobs ? options.jobs : 1, .detail = options.detail});
  });
  Json result = new_result({});
  std::set<std::string> names;
  for (int design = 0; design < count; ++design) {
    Json& each = results[design];
    const std::string label = grid.label(design % grid.size());
    std::string name = label.empty() ? each["name"].get<std::string>()
                       : scenarios.size() == 1
                           ? label
                           : fmt::format("{}, {}", each["name"].get<std::string>(), label);
    if (!names.insert(name).second) name += fmt::format(" ({})", design + 1);
    each["name"] = name;
  }
  for (const Json& each : results) {
    for (const Json& warning : each["warnings"]) {
      const auto has_it = [&](const Json& other) {
        return std::find(other["warnings"].begin(), other["warnings"].end(), warning) !=
               other["warnings"].end();
      };
      add_warning(result, (std::all_of(results.begin(), results.end(), has_it)
                               ? ""
                               : each["name"].get<std::string>() + ": ") +
                              warning.get<std::string>());
    }
  }
  result["verdict"] = judge(results);
  result["results"] = std::move(results);
  warn_of_unfair_ground(result, grid);
  return result;
}

}  // namespace trainsim
