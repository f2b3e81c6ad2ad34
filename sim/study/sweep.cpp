#include "sim/study/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "models/input_error.hpp"
#include "sim/engine/worker.hpp"
#include "sim/study/compare.hpp"
#include "sim/study/run.hpp"

namespace trainsim {

Json sweep_study(const Tree& scenario, const Grid& grid, const SweepFolder& folder, Shard shard,
                 const StudyOptions& options) {
  std::vector<int> pending;
  int resumed = 0;
  bool has_other_version = false;
  for (int point = shard.index - 1; point < grid.size(); point += shard.count) {
    // A worker that died may do better now; wrong input will not.
    const auto record = folder.read_point(point);
    if (record && !record->value("retry", false)) {
      ++resumed;
      has_other_version = has_other_version || record->value("version", Json()) != TRAINSIM_VERSION;
    } else {
      pending.push_back(point);
    }
  }
  const int count = static_cast<int>(pending.size());
  int done = 0;
  const auto run_point = [&](int index) {
    Json result = run_study(load_scenario(grid.apply(scenario, pending[index])),
                            {.jobs = std::max(1, options.jobs / count)});
    result.erase("detail");
    return to_text(result);
  };
  engine::run_workers(count, options.jobs, run_point, [&](int index, const engine::WorkerOutcome& outcome) {
    using Status = engine::WorkerOutcome::Status;
    folder.write_point(pending[index],
                       outcome.status == Status::done
                           ? Json{{"result", Json::parse(outcome.bytes)}}
                           : Json{{"error", outcome.bytes}, {"retry", outcome.status == Status::failed}});
    options.report("sweeping", 1.0 * ++done / count);
  });

  const Json rows = folder.write_table();
  const auto has_failed = [](const Json& row) { return !row["error"].is_null(); };
  const auto failed = std::count_if(rows.begin(), rows.end(), has_failed);
  const std::string first_error =
      failed > 0 ? std::find_if(rows.begin(), rows.end(), has_failed)->value("error", "") : "";
  if (failed == grid.size()) throw InputError("every point failed. The first: " + first_error);
  Json result = new_result({});
  if (has_other_version)
    add_warning(result,
                "some points are from another version of trainsim, whose results may differ. Use a new "
                "folder to redo them.");
  if (failed > 0)
    add_warning(result, fmt::format("{} of {} points failed; results.csv has each error. The first: {}",
                                    failed, grid.size(), first_error));
  const auto pins = [&](const char* section, const char* key) {
    return scenario.find(section) != nullptr && scenario.find(section)->find(key) != nullptr;
  };
  warn_of_pins(result, grid.keys(), pins("training", "step_time"), pins("failures", "job_mtbf"));
  result.update({{"table", (folder.path() / "results.csv").string()},
                 {"keys", grid.keys()},
                 {"points", grid.size()},
                 {"ran", count},
                 {"resumed", resumed},
                 {"failed", failed},
                 {"results", rows}});
  return result;
}

}  // namespace trainsim
