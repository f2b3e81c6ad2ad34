#include "models/limits.hpp"
#include "sim/report/text/report.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_cluster(Flags& flags) {
  const auto input = flags.input("FILE", "A cluster's YAML file");
  const auto& vary = flags.vary();
  const auto& attempts = flags.output("--attempts", "FILE.csv", "Also write each attempt of the first trial");
  flags.study();
  return [&, input](StudyOptions options) {
    const Tree tree = input.scenario();
    const Grid grid(vary, limits::cluster_variants);
    options.keep_timeline = options.keep_timeline || attempts;
    ClusterResult result = cluster_study(
        grid,
        [&](int point) { return load_cluster(with_assignments(tree, grid.assignments(point), "--vary")); },
        options);
    if (attempts) write_output(*attempts, attempts_as_csv(result));
    return result;
  };
}

const Command cluster_command("cluster",
                              "Run many jobs on one cluster: waits, fair share, fragmentation and neighbours",
                              "scenarios/cluster/shared.yaml --vary scheduler=slurm,kai", declare_cluster);

}  // namespace trainsim
