#include "models/limits.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/sweep/slurm_array.hpp"

namespace trainsim {
namespace {

/// Points I, I + N, I + 2N and so on, from 1.
struct Shard {
  int index = 1;
  int count = 1;
};

Shard parse_shard(std::string_view text) {
  const auto parts = split(text, '/');
  if (parts.size() != 2) throw BadValue("{} is not a shard. Write I/N, such as 1/4.", in_quotes(text));
  const int count = whole(1, limits::sweep_points)(parts[1]);
  return {whole(1, count)(parts[0]), count};
}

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
  warn_of_pins(sweep, grid.keys(), scenario.at_path("training.step_time") != nullptr,
               scenario.at_path("failures.job_mtbf") != nullptr);
  return sweep;
}

Action declare_sweep(Flags& flags) {
  const auto input = flags.input();
  const auto& vary = flags.vary(true);
  flags.study();
  // The page may go into the folder that the sweep is about to make, so it is checked later.
  flags.outputs.clear();
  const auto& output = flags.text("-o,--output", "DIR", "The sweep's folder", true);
  const auto& shard =
      flags.value("--shard", "I/N", "Run only this share of the points, from 1/N", parse_shard);
  const auto& slurm = flags.toggle("--slurm", "Submit the shards as a Slurm job array");
  const auto& shards =
      flags.value("--shards", "N", "With --slurm: how many (default: one a point, up to 16)", whole(1, 1000));
  return [&, input](const StudyOptions& options) -> Result {
    if (slurm && (shard || flags.html))
      throw InputError(
          "--slurm: cannot go with --shard or --html. Use --shards N, and ask for the page once the job has "
          "ended.");
    if (shards && !slurm)
      throw InputError("--shards: applies only with --slurm. To run one share here, use --shard I/N.");
    const Tree scenario = input.scenario();
    const Grid grid(vary, limits::sweep_points);
    if (flags.html) SweepFolder::check_beside(*output, *flags.html);
    const SweepFolder folder(*output, scenario, grid);
    if (!slurm) return run_sweep(scenario, grid, folder, shard.value_or(Shard()), options);

    std::vector<std::string> command{std::filesystem::read_symlink("/proc/self/exe"), "sweep",
                                     std::filesystem::absolute(input.files[0]), "--output=" + *output};
    for (const std::string& assignment : input.set) command.push_back("--set=" + assignment);
    for (const std::string& axis : vary) command.push_back("--vary=" + axis);
    if (flags.jobs) command.push_back(fmt::format("--jobs={}", *flags.jobs));
    const int count = std::min(shards.value_or(16), grid.size());
    return SlurmSubmission{{}, submit_to_slurm(folder, command, count), count, folder.table()};
  };
}

const Command sweep_command("sweep", "Run a grid into DIR/results.csv; run it again to resume",
                            "scenarios/llama3-70b.yaml --vary failures.scale=1,2,4 -o sweep", declare_sweep);

}  // namespace
}  // namespace trainsim
