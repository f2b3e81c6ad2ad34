#include "models/limits.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_tune(Flags& flags) {
  const auto input = flags.input();
  const auto& vary = flags.vary();
  flags.study();
  const auto& restarts = flags.values("--restart", "Restart times to try, such as 1min,3min", parse_restart);
  const auto& spares = flags.values("--spares", "Spare nodes to try, such as 0,16,2%", parse_spares);
  return [&, input](const StudyOptions& options) {
    const Tree scenario = input.scenario();
    const Grid grid(vary, limits::compared_designs);
    const auto load = [&](int point, const Changes& settings) {
      return load_scenario(
          with_changes(with_assignments(scenario, grid.assignments(point), "--vary"), settings));
    };
    return tune_study(grid, load, {restarts, spares}, options);
  };
}

const Command tune_command("tune", "Find the best checkpoint interval, and what to fix first",
                           "scenarios/llama3-405b.yaml --restart 1min,3min,10min", declare_tune);

}  // namespace trainsim
