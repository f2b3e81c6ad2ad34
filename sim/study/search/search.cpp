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

  std::vector<LayoutChoice> choices(found.fastest.begin(), found.fastest.end());
  const LayoutChoice written = request.job.choice();
  const auto written_index =
      std::ranges::find_if(choices, [&](const LayoutChoice& each) { return each.is_like(written); }) -
      choices.begin();
  if (!request.open.layout && written_index == std::ssize(choices)) choices.push_back(written);

  std::vector<RunOutcome> runs(choices.size());
  std::vector<SwitchGain> switches;
  study_each(std::ssize(runs), options, "running the fastest", [&](int index, const StudyOptions& own) {
    LoadedScenario chosen = loaded;
    chosen.scenario.main().settle(choices[index]);
    if (index > 0) chosen.other_recoveries.clear();
    const StudyOptions quiet{own.jobs, own.keep_timeline && index == 0};
    const bool is_simulated = scenario.fold && index < std::ssize(found.steps);
    runs[index] = run_study(PreparedRun(chosen.scenario, quiet, is_simulated ? &found.steps[index] : nullptr),
                            chosen, quiet);
    runs[index].name = choices[index].in_words();
    if (index == 0) switches = try_switches(request.with(choices.front()), runs.front().step.time, own.jobs);
  });
  remarks.take_warnings(runs.front());
  // What was given may still be more than the framework can do.
  const Job best = request.with(choices.front()).job;
  if (const auto obstacle = request.runs_on() ? find_obstacle(*request.runs_on(), best) : std::nullopt)
    remarks.warn(Concern::doubtful_input, obstacle->key, "{}: {} {}", obstacle->key,
                 name_of(*request.runs_on()), obstacle->why);
  SearchResult result{{remarks.warnings, {}},   scenario.name,
                      found.screening.screened, found.simulated,
                      found.is_proven,          found.is_ranked,
                      request.runs_on(),        {runs.begin(), runs.begin() + std::ssize(found.fastest)}};
  if (!request.open.layout) result.written = runs[written_index];
  result.switches = std::move(switches);
  return result;
}

}  // namespace trainsim
