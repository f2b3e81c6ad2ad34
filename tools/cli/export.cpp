#include "models/limits.hpp"
#include "sim/formats/chakra/chakra.hpp"
#include "sim/formats/launch/translation.hpp"
#include "sim/study/layout/finalists.hpp"
#include "sim/study/layout/fitting.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

/// With its layout written out, as a search for this framework would choose it if it is left open.
static LoadedScenario with_a_layout(const Tree& tree, std::optional<Framework> framework,
                                    const StudyOptions& options) {
  LoadedScenario loaded = load_scenario(tree);
  if (loaded.scenario.lists_phases)
    throw InputError(Location{loaded.scenario.name}.at("training.phases"),
                     "each phase is launched by itself. Export a scenario that has one of them.");
  if (loaded.scenario.main().job.reinforcement() != nullptr)
    throw InputError(Location{loaded.scenario.name}.at("training.rl"),
                     "reinforcement learning cannot be exported. Copy its layouts from `trainsim search`.");
  if (!loaded.scenario.main().open.layout) return loaded;
  SearchRequest request(loaded.scenario, loaded.scenario.main());
  request.framework = framework;
  return load_scenario(with_changes(tree, changes_from_auto(search_layouts(request, 1, options).best())));
}

namespace {

struct ExportTarget {
  std::string_view name;
  std::optional<Framework> framework;  ///< Traces have none.
  bool is_toml = false;
};

constexpr std::array<ExportTarget, 5> export_targets{{{"megatron", Framework::megatron},
                                                      {"torchtitan", Framework::torchtitan},
                                                      {"torchtitan-0.2", Framework::torchtitan, true},
                                                      {"deepspeed", Framework::deepspeed},
                                                      {"chakra", std::nullopt}}};

ExportTarget export_target_named(std::string_view text) {
  std::vector<std::string> names;
  for (const ExportTarget& target : export_targets) names.emplace_back(target.name);
  return export_targets.at(index_of_name(text, names));
}

}  // namespace

static Action declare_export(Flags& flags) {
  const auto input = flags.input();
  const auto& target =
      flags.value("--to", "TARGET", "megatron, torchtitan, torchtitan-0.2, deepspeed or chakra",
                  export_target_named, true);
  const auto& output =
      flags.output("-o,--output", "PATH", "The file to write; for chakra, the start of each file's name");
  const auto& base =
      flags.text("--base", "FILE", "Your own settings, of which only those that differ are changed");
  return [&, input](const StudyOptions& options) {
    const std::optional<Framework> framework = target->framework;
    if (!framework && base) throw InputError("--base: traces have no settings to keep. Remove it.");
    if (!framework && !output)
      throw InputError("-o: is missing. Add the start of the traces' names, such as -o job.");
    const LoadedScenario loaded = with_a_layout(input.scenario(), framework, options);
    const Scenario& scenario = loaded.scenario;
    JobExport result{loaded.reading, std::string(framework ? name_of(*framework) : "chakra"),
                     scenario.main().job.layout.gpus(), scenario.main().job.choice().in_words()};
    if (scenario.main().job.work().has_blocks() && !fits(scenario.deploy()))
      result.warn(what_would_fit(scenario.deploy(), "the layout does not fit in memory."));
    if (!framework) {
      result.files = write_chakra(record_step(scenario.deploy()), *output);
      return result;
    }
    LaunchTarget wanted{*framework};
    if (base) wanted.base = {read_text(*base, limits::yaml_bytes), printable(*base)};
    const auto is_toml = [](const Flags::Text& path) { return path && lowercase(*path).ends_with(".toml"); };
    if (target->is_toml || is_toml(output) || is_toml(base)) wanted.release = Release::toml;
    const LaunchFile file = as_launch_file(loaded, wanted);
    result.notes.insert(result.notes.end(), file.notes.begin(), file.notes.end());
    result.environment = file.environment;
    result.take_warnings(file);
    result.text = file.text;
    if (output) write_output(result.files.emplace_back(*output), file.text);
    return result;
  };
}

const Command export_command("export", "Write a layout as a framework's settings, or a step as Chakra traces",
                             "fastest.yaml --to megatron -o flags.txt", declare_export);

}  // namespace trainsim
