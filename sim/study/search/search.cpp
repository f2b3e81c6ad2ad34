#include "sim/study/search/search.hpp"

#include "sim/study/layout/finalists.hpp"

namespace trainsim {

SearchResult search_study(const LoadedScenario& loaded, int top, const StudyOptions& options) {
  Scenario scenario = loaded.scenario;
  if (!scenario.has_model)
    throw InputError(scenario.name +
                     ": model: is missing, and a search needs one. Add it, such as \"model: llama3-70b\".");
  Remarks remarks = loaded.reading;
  if (std::exchange(scenario.step_time, std::nullopt))
    remarks.warn(Concern::no_effect, "training.step_time",
                 "training.step_time was measured on one layout, so the search leaves it out.");
  if (!scenario.other_phases.empty())
    remarks.warn(Concern::assumed, "training.phases", "only phase {}, which does the most work, is searched.",
                 scenario.phase + 1);
  const SearchOutcome found = search_layouts(scenario, top, options);
  if (found.fastest.empty())
    throw InputError("{}: no layout fits in memory with the keys that are given. {}", scenario.name,
                     suggest_what_fits(found.screening.leanest->applied_to(scenario)));

  std::vector<RunOutcome> runs(found.fastest.size());
  study_each(std::ssize(runs), options, "running the fastest", [&](int index, const StudyOptions& own) {
    Scenario chosen = found.fastest[index].applied_to(scenario);
    if (index > 0) chosen.other_recoveries.clear();
    const StudyOptions quiet{own.jobs, own.keep_timeline && index == 0};
    runs[index] = run_study(PreparedRun(chosen, quiet, scenario.fold ? &found.steps[index] : nullptr),
                            loaded.reading, quiet);
    runs[index].name = found.fastest[index].in_words();
  });
  remarks.take_warnings(runs.front());
  return {{remarks.warnings, {}}, scenario.name, found.screening.screened, found.simulated, found.is_proven,
          found.is_ranked,        runs};
}

}  // namespace trainsim
