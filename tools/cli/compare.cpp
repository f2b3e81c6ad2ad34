#include "models/limits.hpp"
#include "tools/cli/command.hpp"

namespace trainsim {

static Action declare_compare(Flags& flags) {
  const auto input = flags.input("SCENARIO", "Scenarios' YAML files", 1000);
  const auto& vary = flags.vary();
  const auto& searches =
      flags.toggle("--best-layouts", "Give each design its own best layout, in place of the written one");
  const auto& confidence =
      flags.value("--confidence", "SHARE", "The least odds of meeting training.deadline. Default: 90%",
                  between(parse_share, "1%", "99.9%"));
  flags.study();
  return [&, input](const StudyOptions& options) {
    std::vector<Tree> scenarios;
    for (std::size_t index = 0; index < input.files.size(); ++index)
      scenarios.push_back(
          searches ? with_assignments(with_free_layout(load_scenario_tree(input.files[index])), input.set)
                   : input.scenario(index));
    const Grid grid(vary, limits::compared_designs);
    const auto load = [&](int design) {
      return load_point(scenarios[design / grid.size()], grid, design % grid.size());
    };
    return compare_study(std::ssize(scenarios), grid, load, options, confidence.value_or(usual_confidence));
  };
}

const Command compare_command("compare", "Say which design is better, by how much, and why",
                              "scenarios/llama3-70b.yaml --vary platform.fabric.oversubscription=1,2",
                              declare_compare);

}  // namespace trainsim
