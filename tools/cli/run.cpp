#include "sim/report/timeline/timeline.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_run(Flags& flags) {
  const auto input = flags.input();
  flags.study();
  flags.offer_details();
  const auto& timeline = flags.output("--trace", "FILE.json", "Write one step for Perfetto");
  const auto& power =
      flags.output("--power", "FILE.csv", "Write the power through steps, a checkpoint and a crash");
  return [&, input](StudyOptions options) {
    const LoadedScenario loaded = load_scenario(input.scenario());
    if (timeline && !loaded.scenario.main().job.work().has_blocks())
      throw InputError("--trace: without a model there is no step to trace. Add a model to the scenario.");
    options.keep_timeline = options.keep_timeline || timeline;
    RunOutcome outcome = run_study(loaded, options);
    if (timeline) write_output(*timeline, as_timeline(outcome));
    if (power) write_output(*power, as_power_csv(outcome));
    return outcome;
  };
}

const Command run_command("run", "Predict step time, MFU, memory, goodput, power and cost",
                          "llama3-405b --set recovery.restart=3min", declare_run);

}  // namespace trainsim
