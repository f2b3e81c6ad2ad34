#include <trainsim/trainsim.hpp>

#include "sim/formats/files/examples.hpp"
#include "sim/formats/files/files.hpp"
#include "sim/library/load.hpp"
#include "sim/report/json/json.hpp"

namespace trainsim {

RunResult run(const std::filesystem::path& scenario, const RunOptions& options) try {
  RunOutcome outcome = run_study(load_scenario(load_scenario_tree(file_or_example(scenario), options.set)),
                                 {.jobs = options.jobs > 0 ? options.jobs : engine::available_cores()});
  std::ranges::move(take_encoding_notes(), std::back_inserter(outcome.notes));
  std::vector<std::string> warnings;
  std::ranges::transform(outcome.warnings, std::back_inserter(warnings), &Warning::text);
  return {outcome.step.time.value(),
          outcome.step.mfu,
          outcome.memory.fits,
          outcome.run.goodput.mean,
          outcome.run.wall_time.mean.value(),
          outcome.cost.total().value(),
          warnings,
          as_json(outcome)};
} catch (const InputError& error) {
  throw ScenarioError(error.what());
}

std::string version() { return TRAINSIM_VERSION; }

}  // namespace trainsim
