#include "sim/formats/scenario/writer.hpp"
#include "sim/keys/plan.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_search(Flags& flags) {
  const auto input = flags.input();
  flags.study();
  const auto& top = flags.value("--top", "N", "How many to show (default: 5)", whole(1, 1000));
  const auto& framework = flags.value(
      "--for", "FRAMEWORK", "Try only what megatron, torchtitan or deepspeed can run", one_of<Framework>);
  const auto& output = flags.output("-o,--output", "FILE.yaml", "Write a scenario with the fastest");
  return [&, input](const StudyOptions& options) {
    LoadedScenario loaded = load_scenario(input.scenario());
    loaded.scenario.freedom.framework = framework;
    SearchResult result = search_study(loaded, top.value_or(5), options);
    std::vector<std::string> assignments = input.set;
    const std::string phase =
        loaded.scenario.has_phases ? fmt::format("training.phases.{}.", loaded.scenario.phase) : "";
    for (const std::string& assignment : assignments_of(result.fastest.front().choice))
      assignments.push_back(phase + assignment);
    if (output)
      write_output(*output, as_overlay(*output, input.files[0], assignments,
                                       {"The fastest layout that `trainsim search` found."}));
    return result;
  };
}

const Command search_command("search", "Find the fastest parallel layouts that fit in memory",
                             "scenarios/llama3-70b.yaml -o fastest.yaml", declare_search);

}  // namespace trainsim
