#include "sim/formats/logs/logs.hpp"
#include "sim/report/text/report.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_calibrate(Flags& flags) {
  const auto input = flags.input();
  const auto& nccl_logs = flags.list("--nccl-tests", "LOG", "An nccl-tests log; may be repeated");
  const auto& training_logs =
      flags.list("--training-log", "LOG", "A log of Megatron, NeMo or torchtitan; may be repeated");
  const auto& output =
      flags.output("-o,--output", "FILE.yaml", "The scenario to write, on top of the original", true);
  return [&, input](const StudyOptions& options) {
    if (nccl_logs.empty() && training_logs.empty())
      throw InputError("calibrate needs a measurement. Add --nccl-tests LOG or --training-log LOG.");
    const LoadedScenario loaded = load_scenario(input.scenario());
    Measurements measurements;
    std::ranges::transform(nccl_logs, std::back_inserter(measurements.nccl_logs), load_nccl_log);
    for (const std::string& path : training_logs) add_logged_run(measurements, input.scenario(), path);
    CalibrateResult result = calibrate_study(loaded, measurements, options);
    result.output = *output;

    Changes changes;
    for (const FittedKey& each : result.fitted) changes.push_back({each.key, each.after});
    if (!result.calibration.empty()) changes.push_back(change_for(result.calibration));
    std::vector<std::string> comments = report_of(result).verdict;
    comments.insert(comments.begin(), "Fitted by `trainsim calibrate`.");
    write_output(*output, as_overlay(*output, input.files[0], input.set, changes, comments));
    return result;
  };
}

const Command calibrate_command(
    "calibrate", "Fit a scenario to your own measurements",
    "run.yaml --nccl-tests all_reduce.log --training-log train.log -o fitted.yaml", declare_calibrate);

}  // namespace trainsim
