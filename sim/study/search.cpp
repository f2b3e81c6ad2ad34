#include "sim/study/search.hpp"

#include <fmt/format.h>

#include <utility>

#include "models/input_error.hpp"
#include "sim/study/layout_search.hpp"
#include "sim/study/run.hpp"

namespace trainsim {

Json search_study(const LoadedScenario& loaded, int top, const StudyOptions& options) {
  Scenario scenario = loaded.scenario;
  if (!scenario.has_model)
    throw InputError(
        fmt::format("{}: model: is missing, and a search needs one. Add it, such as \"model: llama3-70b\".",
                    scenario.name));
  Json result = new_result(loaded.reading.warnings);
  if (std::exchange(scenario.step_time, std::nullopt))
    add_warning(result, "training.step_time was measured on one layout, so the search leaves it out.");
  const SearchOutcome found = search_layouts(scenario, top, options);
  if (found.fastest.empty()) {
    throw InputError(fmt::format("{}: no layout fits in memory with the keys that are given. {}",
                                 scenario.name,
                                 suggest_what_fits(found.screening.leanest->applied_to(scenario))));
  }
  result["name"] = scenario.name;
  result["screened"] = std::llround(found.screening.screened);
  result["simulated"] = found.simulated;
  result["proven_fastest"] = found.is_proven;
  result["results"] =
      map_json(static_cast<int>(found.fastest.size()), options, "running the fastest", [&](int index) {
        Json run = run_study({found.fastest[index].applied_to(scenario), loaded.reading},
                             {.detail = options.detail && index == 0});
        run["name"] = run["layout"];
        return run;
      });
  for (const Json& warning : Json(result["results"][0]["warnings"])) add_warning(result, warning);
  return result;
}

std::vector<std::string> layout_assignments(const Json& result) {
  std::vector<std::string> assignments;
  for (const char* section : {"parallelism", "training"}) {
    for (const auto& entry : result[section].items()) {
      assignments.push_back(
          fmt::format("{}.{}={}", section, entry.key(),
                      entry.value().is_string() ? entry.value().get<std::string>() : entry.value().dump()));
    }
  }
  assignments.emplace_back("training.step_time=null");
  return assignments;
}

}  // namespace trainsim
