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
    const LoadedScenario loaded = load_scenario(input.scenario());
    SearchResult result = search_study(loaded, framework, top.value_or(5), options);
    Changes changes = changes_for(result.fastest.front().choice);
    changes.push_back({"training.step_time", "null"});
    for (Change& change : changes)
      change.key = loaded.scenario.key_in_phase(loaded.scenario.main_index, change.key);
    if (output)
      write_output(*output, as_overlay(*output, input.files[0], input.set, changes,
                                       {"The fastest layout that `trainsim search` found."}));
    return result;
  };
}

const Command search_command("search", "Find the fastest parallel layouts that fit in memory",
                             "scenarios/llama3-70b.yaml -o fastest.yaml", declare_search);

}  // namespace trainsim
