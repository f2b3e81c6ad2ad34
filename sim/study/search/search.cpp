#include "sim/study/search/search.hpp"

#include "sim/study/layout/finalists.hpp"

namespace trainsim {

SearchResult search_study(LoadedScenario loaded, std::optional<Framework> framework, int top,
                          const StudyOptions& options) {
  Scenario& scenario = loaded.scenario;
  if (!scenario.main().job.work().has_blocks())
    throw InputError(Location{scenario.name}.at("model"),
                     "is missing, and a search needs one. Add it, such as \"model: llama3-70b\".");
  Remarks remarks = loaded.reading;
  if (std::exchange(scenario.main().step_time, std::nullopt))
    remarks.warn(Concern::no_effect, "training.step_time",
                 "training.step_time was measured on one layout, so the search leaves it out.");
  if (scenario.phases.size() > 1)
    remarks.warn(Concern::assumed, "training.phases", "only phase {}, which does the most work, is searched.",
                 scenario.main_index + 1);
  SearchRequest request(scenario, scenario.main());
  request.framework = framework;
  const SearchOutcome found = search_layouts(request, top, options);
  if (found.fastest.empty()) {
    const Warning advice = what_would_fit(request.with(*found.screening.leanest),
                                          "no layout fits in memory with the keys that are given.");
    throw InputError(Location{scenario.name}, advice.text, advice.cures);
  }

  std::vector<RunOutcome> runs(found.fastest.size());
  study_each(std::ssize(runs), options, "running the fastest", [&](int index, const StudyOptions& own) {
    LoadedScenario chosen = loaded;
    chosen.scenario.main().settle(found.fastest[index]);
    if (index > 0) chosen.other_recoveries.clear();
    const StudyOptions quiet{own.jobs, own.keep_timeline && index == 0};
    runs[index] = run_study(
        PreparedRun(chosen.scenario, quiet, scenario.fold ? &found.steps[index] : nullptr), chosen, quiet);
    runs[index].name = found.fastest[index].in_words();
  });
  remarks.take_warnings(runs.front());
  return {{remarks.warnings, {}}, scenario.name, found.screening.screened, found.simulated, found.is_proven,
          found.is_ranked,        runs};
}

}  // namespace trainsim
