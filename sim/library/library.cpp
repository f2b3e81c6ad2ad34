#include <trainsim/trainsim.hpp>

#include "models/input_error.hpp"
#include "sim/engine/worker.hpp"
#include "sim/study/run.hpp"

namespace trainsim {

RunResult run(const std::filesystem::path& scenario, const RunOptions& options) {
  try {
    Json json = run_study(load_scenario(with_assignments(load_scenario_tree(scenario), options.set)),
                          {.jobs = options.jobs > 0 ? options.jobs : engine::available_cores()});
    json.erase("detail");
    RunResult result;
    result.step_time_s = json["step"]["time_s"];
    if (!json["step"]["mfu"].is_null()) result.mfu = json["step"]["mfu"].get<double>();
    if (!json["memory"]["fits"].is_null()) result.fits_in_memory = json["memory"]["fits"].get<bool>();
    result.goodput = json["run"]["goodput"]["mean"];
    result.wall_time_s = json["run"]["wall_time_s"]["mean"];
    result.cost_usd = json["cost"]["run_usd"];
    result.warnings = json["warnings"].get<std::vector<std::string>>();
    result.json = to_text(json, 2);
    return result;
  } catch (const InputError& error) {
    throw ScenarioError(error.what());
  }
}

std::string version() { return TRAINSIM_VERSION; }

}  // namespace trainsim
