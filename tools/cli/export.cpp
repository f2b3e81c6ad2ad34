#include "sim/formats/chakra/writer.hpp"
#include "sim/formats/launch/writer.hpp"
#include "sim/keys/plan.hpp"
#include "sim/step/recording.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/study/layout/fitting.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

/// With its layout written out, as a search for this framework would choose it if it is left open.
static LoadedScenario with_a_layout(const Tree& tree, std::optional<Framework> framework,
                                    const StudyOptions& options) {
  LoadedScenario loaded = load_scenario(tree);
  if (loaded.scenario.has_phases)
    throw InputError(
        "{}: training.phases: each phase is launched by itself. Export a scenario that has one of them.",
        loaded.scenario.name);
  if (!loaded.scenario.freedom.layout) return loaded;
  loaded.scenario.freedom.framework = framework;
  std::vector<std::string> chosen = assignments_of(search_layouts(loaded.scenario, 1, options).best());
  chosen.insert(chosen.begin(), {"parallelism={}", "parallelism.base=null"});
  return load_scenario(with_assignments(tree, chosen));
}

static Action declare_export(Flags& flags) {
  const auto input = flags.input();
  const auto& target = flags.value(
      "--to", "TARGET", "megatron, torchtitan, deepspeed or chakra",
      [](std::string_view text) {
        return index_of_name(text, {"megatron", "torchtitan", "deepspeed", "chakra"});
      },
      true);
  const auto& output =
      flags.output("-o,--output", "PATH", "The file to write; for chakra, the start of each file's name");
  return [&, input](const StudyOptions& options) {
    const auto framework =
        *target < names_of<Framework>.size() ? std::optional(static_cast<Framework>(*target)) : std::nullopt;
    if (!framework && !output)
      throw InputError("-o: is missing. Add the start of the traces' names, such as -o job.");
    const LoadedScenario loaded = with_a_layout(input.scenario(), framework, options);
    const Scenario& scenario = loaded.scenario;
    JobExport result{loaded.reading, std::string(framework ? name_of(*framework) : "chakra"),
                     scenario.job.layout.gpus(), scenario.job.choice().in_words()};
    if (scenario.has_model && !fullest_gpu(scenario, scenario.job).fits(scenario.platform->gpu))
      result.warn(Concern::does_not_fit, "parallelism", "the layout does not fit in memory. {}",
                  suggest_what_fits(scenario));
    if (!framework) {
      result.files = write_chakra(record_step(scenario), *output);
      return result;
    }
    const LaunchFile file = as_launch_file(loaded, *framework);
    result.take_warnings(file);
    result.text = file.text;
    if (output) write_output(result.files.emplace_back(*output), file.text);
    return result;
  };
}

const Command export_command("export", "Write a layout as a framework's settings, or a step as Chakra traces",
                             "fastest.yaml --to megatron -o flags.txt", declare_export);

}  // namespace trainsim
