#include "models/limits.hpp"
#include "sim/study/pins.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/shards.hpp"
#include "tools/cli/sweep/sweep_folder.hpp"

namespace trainsim {
namespace {

std::variant<RunOutcome, PointFailure> try_point(const Tree& scenario, const Grid& grid, int point,
                                                 int jobs) try {
  return run_study(load_point(scenario, grid, point), {jobs});
} catch (const InputError& error) {
  return PointFailure{error.what()};
} catch (const std::exception& error) {
  return PointFailure{error.what(), true};
}

SweepResult run_sweep(const Tree& scenario, const Grid& grid, const SweepFolder& folder, Shard shard,
                      const StudyOptions& options) {
  SweepResult sweep{{}, folder.table(), grid};
  std::vector<int> pending;
  for (int index = shard.index - 1; index < grid.size(); index += shard.count) {
    const auto point = folder.read_point(index);
    const bool is_done = point && !(point->failure && point->failure->may_pass);
    if (!is_done) pending.push_back(index);
    ++(is_done ? sweep.resumed : sweep.ran);
  }
  study_each(sweep.ran, options, "sweeping", [&](int index, const StudyOptions& own) {
    folder.write_point(pending[index], try_point(scenario, grid, pending[index], own.jobs));
  });
  folder.write_table(sweep);

  std::string first_error;
  for (const SweepPoint& point : sweep.points) {
    if (point.failure && sweep.failed++ == 0) first_error = point.failure->message;
    if (point.stamp != folder.stamp())
      sweep.warn(Concern::unfair, "-o",
                 "some points are from another version of trainsim, whose results may differ. Use a new "
                 "folder to redo them.");
  }
  if (sweep.failed == grid.size()) throw InputError("every point failed. The first: " + first_error);
  if (sweep.failed > 0)
    sweep.warn(Concern::failed, "--vary", "{} of {} points failed; results.csv has each error. The first: {}",
               sweep.failed, grid.size(), first_error);
  const auto has = [&](const char* key) { return scenario.at_path(key) != nullptr; };
  warn_of_pins(sweep, grid.keys(),
               {has("training.step_time"), has("failures.job_mtbf"),
                has("checkpoint.durable_after") || has("checkpoint.stall") || has("recovery.load")});
  return sweep;
}

Action declare_sweep(Flags& flags) {
  const auto input = flags.input();
  const auto& vary = flags.vary(true);
  flags.study();
  const auto& output = flags.text("-o,--output", "DIR", "The sweep's folder", true);
  const ShardFlags shards(flags, "sweep");
  return [&, input, shards](const StudyOptions& options) -> Result {
    shards.check();
    const Tree scenario = input.scenario();
    const Grid grid(vary, limits::sweep_points);
    if (flags.html) check_beside(*output, *flags.html, SweepFolder::own_names);
    const SweepFolder folder(*output, scenario, grid);
    if (!shards.is_for_slurm()) return run_sweep(scenario, grid, folder, shards.shard(), options);
    std::vector<std::string> axes;
    for (const std::string& axis : vary) axes.push_back("--vary=" + axis);
    return shards.submit(input, *output, axes, grid.size(), folder.table());
  };
}

const Command sweep_command("sweep", "Run a grid into DIR/results.csv; run it again to resume",
                            "scenarios/llama3-70b.yaml --vary failures.scale=1,2,4 -o sweep", declare_sweep);

}  // namespace
}  // namespace trainsim
